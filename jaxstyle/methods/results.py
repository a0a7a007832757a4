"""What a user is told of a text: each sentence passes the gate or fails, and they are summed up."""

import dataclasses
import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from jaxstyle.methods.gate import Gate
from jaxstyle.methods.guard import Piece
from jaxstyle.methods.interface import Move, Outcome, Version
from jaxstyle.text.edits import Edit, apply_edits


class SentenceResult(NamedTuple):
    """A span of the original, and how it fared. A failed one has the quality that fell short."""

    start: int
    end: int
    status: Literal["rewritten", "already", "failed"]
    quality: float

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end


@dataclasses.dataclass(frozen=True)
class Rewrite:
    """One text's result.

    Attributes:
        edits: What changed, as spans of the original.
        confidence: The model's probability that the text is in the target style; for several
            sentences or targets, the lowest.
        status: "already" if nothing needed changing, "failed" if no good rewrite was found. In
            both cases the text is the original. "partial" if some sentences were rewritten, and
            others failed and stand as they were.
        alternatives: The `n_best` rewrites, best first.
        quality: The chance that a reader accepts the rewrite of every sentence.
        to: The target style, or several with commas between.
        method: The name of the method that was used.
    """

    text: str
    edits: list[Edit]
    confidence: float
    status: Literal["rewritten", "partial", "already", "failed"]
    alternatives: list[str]
    quality: float
    sentences: list[SentenceResult]
    to: str
    method: str

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Rewrite":
        """From `vars` of one, in which JSON has made lists of the tuples."""
        edits = list(map(Edit._make, fields["edits"]))
        sentences = list(map(SentenceResult._make, fields["sentences"]))
        return cls(**{**fields, "edits": edits, "sentences": sentences})


class Brief(NamedTuple):
    """What was asked for, as far as it decides a result."""

    method: str
    moves: Sequence[Move]
    gate: Gate
    alternatives: int


def result(raw: str, pieces: Sequence[Piece], outcomes: Sequence[Outcome], brief: Brief) -> Rewrite:
    sentences, found = [], []
    starts = [n for n, piece in enumerate(pieces) if not piece.goes_on]
    for start, stop in itertools.pairwise([*starts, len(pieces)]):
        own = outcomes[start:stop]
        sentences.append(_judged(pieces[start:stop], own, brief.gate))
        passed = sentences[-1].status == "rewritten"
        found += [each.versions if passed and _changed(each) else [each.source] for each in own]
    edits = _edits(found, 0)
    ranks = range(min(brief.alternatives, max(map(len, found), default=0)))
    alternatives = dict.fromkeys(apply_edits(raw, _edits(found, rank)) for rank in ranks)
    rewrite = Rewrite(
        apply_edits(raw, edits),
        edits,
        min((versions[0].confidence for versions in found), default=1.0),
        _status({sentence.status for sentence in sentences}),
        [each for each in alternatives if each != raw],
        math.prod((sentence.quality for sentence in sentences), start=1.0),
        sentences,
        ",".join(move.target for move in brief.moves),
        brief.method,
    )
    said_to_differ = any(move.source not in (None, move.target) for move in brief.moves)
    return unmoved(rewrite) if said_to_differ else rewrite


def unmoved(rewrite: Rewrite) -> Rewrite:
    """The result of a text that had to change: finding nothing to change is then a failure."""
    if rewrite.status != "already" or not rewrite.sentences:
        return rewrite
    sentences = [each._replace(status="failed", quality=0.0) for each in rewrite.sentences]
    return dataclasses.replace(rewrite, status="failed", quality=0.0, sentences=sentences)


def _judged(pieces: Sequence[Piece], outcomes: Sequence[Outcome], gate: Gate) -> SentenceResult:
    """The pieces of a long sentence pass or fail together, as half of a change is a wrong one."""
    span, changed = (pieces[0].span[0], pieces[-1].span[1]), any(map(_changed, outcomes))
    quality = min(
        gate.quality(each.versions[0].evidence)
        if _changed(each)
        else each.already * gate.quality(each.source.evidence)
        for each in outcomes
    )
    if quality < gate.min_quality or not (changed or all(each.already for each in outcomes)):
        return SentenceResult(*span, "failed", quality)
    return SentenceResult(*span, "rewritten" if changed else "already", quality)


def _changed(outcome: Outcome) -> bool:
    return bool(outcome.versions and outcome.versions[0].edits)


def _edits(found: Sequence[Sequence[Version]], rank: int) -> list[Edit]:
    return [edit for versions in found for edit in versions[min(rank, len(versions) - 1)].edits]


def _status(statuses: set[str]) -> Literal["rewritten", "partial", "already", "failed"]:
    if "rewritten" in statuses:
        return "partial" if "failed" in statuses else "rewritten"
    return "failed" if "failed" in statuses else "already"
