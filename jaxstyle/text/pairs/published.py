"""Makes a published corpus of pairs into a folder of tables, with a sentence in each cell."""

import csv
import io
import pathlib
from collections.abc import Iterable, Iterator

from jaxstyle.corpora import downloads, pairs
from jaxstyle.text.pairs import Pair, rows

_LEAST_WORDS = 3  # Shorter pieces of a review are mostly ratings and fragments.


def folder(name: str) -> pathlib.Path:
    """Holds SPLIT.csv, and for reviews SPLIT.unchanged.txt. It is made on first use."""
    return downloads.kept_folder(name, _files(name))


def sentences_of(reviews: Iterable[tuple[str, str]]) -> tuple[list[tuple[str, str]], list[str]]:
    """The pairs of sentences that differ between two versions, and the sentences that do not."""
    numbered = {n: [Pair(*both, "", "")] for n, both in enumerate(reviews, start=1)}
    changed, unchanged = [], []
    for pair, words, new_words in rows.read(numbered, "the reviews").pairs:
        if min(len(pair.source.split()), len(pair.target.split())) < _LEAST_WORDS:
            continue
        if words == new_words:
            unchanged.append(pair.source)
        else:
            changed.append((pair.source, pair.target))
    return list(dict.fromkeys(changed)), list(dict.fromkeys(unchanged))


def _files(name: str) -> Iterator[tuple[str, str]]:
    for split, found in pairs.download(name).items():
        if name == "imdb_pairs":
            found, unchanged = sentences_of(found)
            yield f"{split}.unchanged.txt", "\n".join([*unchanged, ""])
        table = io.StringIO()
        csv.writer(table, lineterminator="\n").writerows([pairs.PAIRS[name].styles, *found])
        yield f"{split}.csv", table.getvalue()
