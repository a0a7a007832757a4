"""The model-written pairs in pairs/. Of a corpus's sentence they hold only a hash and the edits.

A row has `corpus`, `source`, `style`, `to`, `rewrite` and `draft`. With a corpus, `source` starts
the sentence's SHA-256, and `rewrite` and `draft` list spans of words with their new text. With
none, all are text. An empty `to` means that there is nothing to change.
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
    """A sentence and its rewrite.

    Attributes:
        style: A style of the starter, "mixed" or "neutral" for sentiment, or empty if not known.
        draft: An earlier adapter's rewrite, if `rewrite` was written by correcting that.
    """

    corpus: str
    source: str
    style: str
    to: str
    rewrite: str
    draft: str = ""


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


def _hidden(pair: Written) -> Written:
    def edits(text: str) -> str:
        old, new = script.split(pair.source), script.split(text)
        found = [[a, b, "".join(new[c:d])] for a, b, c, d in script.changes(old, new)]
        return text and json.dumps(found, ensure_ascii=False, separators=(",", ":"))

    if not pair.corpus:
        return pair
    source = digest(pair.source)
    return pair._replace(source=source, rewrite=edits(pair.rewrite), draft=edits(pair.draft))


def _shown(row: Written, sentences: Mapping[str, str]) -> Written:
    def text(edits: str) -> str:
        words = script.split(sentences[row.source])
        for start, stop, new in reversed(json.loads(edits or "[]")):
            words[start:stop] = [new]
        return edits and "".join(words)[1:]

    if not row.corpus:
        return row
    source = sentences[row.source]
    return row._replace(source=source, rewrite=text(row.rewrite), draft=text(row.draft))
