"""Sentences on their way through several moves, each of which rewrites the best so far."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from jaxstyle.methods import gate
from jaxstyle.methods.interface import Evidence, Move, Outcome, Version
from jaxstyle.text.edits import Edit

T = TypeVar("T")  # A sentence, as a method holds it.


class Draft(NamedTuple, Generic[T]):
    """A sentence after one move, and the probability that it has the target style."""

    text: T
    confidence: float
    evidence: Evidence


class Moved(NamedTuple, Generic[T]):
    """What one move found: rewrites, best first, and what speaks for leaving the sentence."""

    rewrites: list[Draft[T]]
    left: Draft[T]
    already: bool


def unreadable(text: T, confidence: float) -> Moved[T]:
    return Moved([], Draft(text, confidence, gate.UNMADE), False)


def outcomes(
    sources: Sequence[T],
    moves: Sequence[Move],
    make: Callable[[list[T], Move], list[Moved[T]]],
    edits: Callable[[int, T], list[Edit]],
) -> list[Outcome]:
    """Makes the moves in turn. `edits(n, text)` are those that make a text of source n."""
    steps, texts = [], list(sources)
    for move in moves:
        steps.append(make(texts, move))
        texts = [_best(moved).text for moved in steps[-1]]
    return [_outcome(n, own, edits) for n, own in enumerate(zip(*steps, strict=True))]


def _best(moved: Moved[T]) -> Draft[T]:
    if moved.rewrites:
        return moved.rewrites[0]
    return moved.left if moved.already else moved.left._replace(evidence=gate.UNMADE)


def _outcome(n: int, steps: Sequence[Moved[T]], edits: Callable[[int, T], list[Edit]]) -> Outcome:
    """The versions differ in the last move that changed anything."""

    def version(changes: list[Edit], drafts: Sequence[Draft[T]]) -> Version:
        _, confidences, evidence = zip(*drafts, strict=True)
        return Version(changes, min(confidences), evidence)

    versions = []
    if changing := [k for k, step in enumerate(steps) if step.rewrites]:
        last, best = changing[-1], list(map(_best, steps))
        versions = [
            version(edits(n, draft.text), [*best[:last], draft, *best[last + 1 :]])
            for draft in steps[last].rewrites
        ]
    source = version([], [step.left for step in steps])
    return Outcome(versions, source, all(step.already for step in steps))
