"""The published corpora of pairs: where they lie, and how their authors' tables are read."""

import bisect
import collections
import csv
import dataclasses
import hashlib
import io
import os
import re
from collections.abc import Iterable, Mapping, Sequence

from jaxstyle.corpora.downloads import fetch

Splits = dict[str, list[tuple[str, str]]]

# In the order of their SHA-1 digests, ParaDetox's first 500 sources are unused, the next 700 are
# test, the next 500 dev, and the rest train. These are the digests at which those three start.
_STARTS = {"0b089764": "test", "1a6f870f": "dev", "252be90b": "train"}
_LOOSE_SPACE = re.compile(r" (?=[.,!?;:)]|(?:n't|'(?:s|t|m|d|re|ve|ll))\b)|(?<=\() ")


@dataclasses.dataclass(frozen=True)
class PublishedPairs:
    """Tables under a URL, and the git blob hash of each."""

    styles: tuple[str, str]
    url: str
    blobs: Mapping[str, str]


PAIRS = {
    "paradetox": PublishedPairs(
        ("toxic", "neutral"),
        "https://raw.githubusercontent.com/s-nlp/paradetox/"
        "d97b17d0813539cf05c74f9cdb5e66372704ca57/paradetox",
        {"paradetox.tsv": "9cb32d6a2ec275a3582fe07d02dbcbf96c0fd75f"},
    ),
    "imdb_pairs": PublishedPairs(
        ("negative", "positive"),
        "https://raw.githubusercontent.com/acmi-lab/counterfactually-augmented-data/"
        "6f232a1d2a11462a30ce08fb4825b734ab30828e/sentiment/combined/paired",
        {
            "train_paired.tsv": "637196cbf29f7b57a7f064bf1e43df7534852a97",
            "dev_paired.tsv": "26c3fbb6d492d2a4152e3cd72c184c00c2768c1e",
        },
    ),
}


def is_published_pairs(source: str) -> bool:
    """Whether a source is the name of a corpus of pairs, and no local path."""
    return source in PAIRS and not os.path.exists(source)


def download(name: str) -> Splits:
    """The pairs of each split. Those of `imdb_pairs` are whole reviews."""
    published, tables = PAIRS[name], {}
    for file, blob in published.blobs.items():
        text = fetch(name, f"{published.url}/{file}", blob).decode(errors="replace")
        _, *rows = filter(None, csv.reader(io.StringIO(text, newline=""), delimiter="\t"))
        tables[file] = rows
    if name == "paradetox":
        return split_by_source(tables["paradetox.tsv"])
    return {file.removesuffix("_paired.tsv"): paired_reviews(rows) for file, rows in tables.items()}


def split_by_source(rows: Iterable[Sequence[str]]) -> Splits:
    """From rows of a source and its rewrites, less repeats and rewrites that change only case."""
    rewrites: dict[str, list[str]] = collections.defaultdict(list)
    for source, *targets in ([_cleaned(cell) for cell in row] for row in rows):
        rewrites[source] += [t for t in targets if t and t.lower() != source.lower()]
    splits: Splits = {split: [] for split in _STARTS.values()}
    starts = list(_STARTS)
    for digest, source in sorted((hashlib.sha1(s.encode()).hexdigest(), s) for s in rewrites):
        if passed := bisect.bisect(starts, digest):
            targets = list(dict.fromkeys(rewrites[source]))
            splits[_STARTS[starts[passed - 1]]] += [(source, target) for target in targets]
    return splits


def paired_reviews(rows: Iterable[Sequence[str]]) -> list[tuple[str, str]]:
    """(negative, positive), from rows of a sentiment, a text and the number of its pair."""
    reviews: dict[str, dict[str, str]] = collections.defaultdict(dict)
    for sentiment, text, number in rows:
        reviews[number][sentiment] = text
    return [(both["Negative"], both["Positive"]) for both in reviews.values() if len(both) == 2]


def _cleaned(text: str) -> str:
    return _LOOSE_SPACE.sub("", " ".join(text.split()))
