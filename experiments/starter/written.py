"""The model-written pairs in pairs/. Of a corpus's sentence they hold only a hash and the edits.

A row has `corpus`, `source`, `style`, `to` and `rewrite`. With a corpus, `source` is the start of
the sentence's SHA-256, and `rewrite` lists spans of words with their new text. With none, both are
text. An empty `to` means that there is nothing to change.
"""

import csv
import hashlib
import json
import pathlib
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from jaxstyle.methods.seq2seq import script

FOLDER = pathlib.Path(__file__).parent / "pairs"


class Written(NamedTuple):
    """`style` is one of the starter's, "mixed" or "neutral" for sentiment, or empty if unknown."""

    corpus: str
    source: str
    style: str
    to: str
    rewrite: str


def digest(sentence: str) -> str:
    return hashlib.sha256(sentence.encode()).hexdigest()[:12]


def write(path: pathlib.Path, pairs: Iterable[Written]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([Written._fields, *map(_hidden, pairs)])


def read(path: pathlib.Path, sentences: Mapping[str, str]) -> tuple[list[Written], int]:
    """The pairs, given the corpora's sentences by digest, and how many had no sentence there."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = [Written(**row) for row in csv.DictReader(file)]
    found = [_shown(row, sentences) for row in rows if not row.corpus or row.source in sentences]
    return found, len(rows) - len(found)


def edits(old: str, new: str) -> str:
    """JSON that lists spans of the old words with their new text."""
    before, after = script.split(old), script.split(new)
    spans = [[a, b, "".join(after[c:d])] for a, b, c, d in script.changes(before, after)]
    return json.dumps(spans, ensure_ascii=False, separators=(",", ":"))


def edited(old: str, edits: str) -> str:
    words = script.split(old)
    for start, stop, text in reversed(json.loads(edits)):
        words[start:stop] = [text]
    return "".join(words)[1:]


def _hidden(pair: Written) -> Written:
    if not pair.corpus:
        return pair
    return pair._replace(source=digest(pair.source), rewrite=edits(pair.source, pair.rewrite))


def _shown(row: Written, sentences: Mapping[str, str]) -> Written:
    if not row.corpus:
        return row
    source = sentences[row.source]
    return row._replace(source=source, rewrite=edited(source, row.rewrite))
