"""Runs a method over whole texts, on every host and device, and sums up each text's sentences."""

import contextlib
import dataclasses
import gc
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal

from jaxstyle.methods import guard
from jaxstyle.methods.interface import Method, Move, Options, Outcome
from jaxstyle.runtime import devices, hosts
from jaxstyle.text.edits import Edit, apply_edits

_CHUNK = 4096  # Pieces rewritten together, which bounds the memory.


@dataclasses.dataclass(frozen=True)
class Rewrite:
    """One text's result.

    Attributes:
        edits: What changed, as spans of the original.
        confidence: The model's probability that the text is in the target style; for several
            sentences or targets, the lowest.
        status: "already" if it was in that style, "failed" if no good rewrite was found. In both
            cases the text is the original.
        alternatives: The `n_best` rewrites, best first.
    """

    text: str
    edits: list[Edit]
    confidence: float
    status: Literal["rewritten", "already", "failed"]
    alternatives: list[str]


def rewrite(
    method: Method,
    texts: list[str],
    moves: Sequence[Move],
    options: Options,
    patterns: Sequence[re.Pattern[str]] | None,
    alternatives: int,
) -> list[Rewrite]:
    """Each text's result. With `patterns` of None, nothing is protected."""

    def work(part: list[str]) -> list[Rewrite]:
        results = []
        for chunk in _chunks(part, method.max_tokens, patterns):
            pieces = [piece for _, own in chunk for piece in own]
            outcomes = iter(guard.rewrite(method, pieces, moves, options))
            for raw, own in chunk:
                results.append(_result(raw, [next(outcomes) for _ in own], alternatives))
        return results

    return _shared(work, texts)


def _chunks(
    texts: Iterable[str], max_tokens: int, patterns: Sequence[re.Pattern[str]] | None
) -> Iterator[list[tuple[str, list[guard.Piece]]]]:
    chunk, size = [], 0
    for raw in texts:
        chunk.append((raw, guard.pieces(raw, max_tokens, patterns)))
        size += len(chunk[-1][1])
        if size >= _CHUNK:
            yield chunk
            chunk, size = [], 0
    yield chunk


def _result(raw: str, outcomes: list[Outcome], n_best: int) -> Rewrite:
    found = [outcome.versions for outcome in outcomes if outcome.versions]

    def edits(rank: int) -> list[Edit]:
        return [edit for versions in found for edit in versions[min(rank, len(versions) - 1)]]

    best = edits(0)
    text = apply_edits(raw, best)
    confidence = min((outcome.confidence for outcome in outcomes), default=1.0)
    if text == raw:
        already = all(outcome.already for outcome in outcomes)
        return Rewrite(raw, [], confidence, "already" if already else "failed", [])
    ranks = range(min(n_best, max(map(len, found))))
    alternatives = dict.fromkeys(apply_edits(raw, edits(rank)) for rank in ranks)
    return Rewrite(text, best, confidence, "rewritten", [a for a in alternatives if a != raw])


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """Tokens and edits form no cycles, and searching them for some took a third of NS's time."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


@_collector_paused()
def _shared(work: Callable[[list[str]], list[Rewrite]], texts: list[str]) -> list[Rewrite]:
    """Every host is given all of the texts, works on its share, and gets all of the results."""
    own = hosts.share(texts)
    if hosts.count() == 1:
        return devices.over_devices(work, own)
    parts = hosts.gather(lambda: [vars(result) for result in devices.over_devices(work, own)])
    received = (Rewrite(**fields) for fields in itertools.chain(*parts))
    return [dataclasses.replace(r, edits=list(map(Edit._make, r.edits))) for r in received]
