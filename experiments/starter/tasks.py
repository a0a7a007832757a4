"""The held-out sentences that the starter is read on, from a folder of corpora."""

import csv
import pathlib
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from experiments.starter.sentences import written_out
from experiments.starter.written import digest

Split = Literal["dev", "test"]
NAMES = ("yelp", "product", "film", "formal", "informal", "nontoxic", "tense")
_SENTIMENT = ("negative", "positive")


class Case(NamedTuple):
    """A sentence, its target style, and its line among the split's sentences for that target."""

    text: str
    to: str
    line: int


def cases(data: pathlib.Path, task: str, split: Split, count: int | None = None) -> list[Case]:
    """Drawn by seed, equally for each target. A larger count adds to a smaller one's."""
    found, drawn = dict(_sources(data, task, split)), []
    for seed, (to, texts) in enumerate(found.items()):
        order = np.random.default_rng(seed).permutation(len(texts)).tolist()
        drawn += [Case(texts[n], to, n) for n in order[: count and count // len(found)]]
    return drawn


def columns(path: pathlib.Path) -> dict[str, Sequence[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    return dict(zip(header, zip(*rows, strict=True), strict=True))


def held_out_of_ewt(sentence: str) -> bool:
    """Whether a sentence of the answers in EWT's dev file is for reading, and not for training."""
    return int(digest(sentence)[:2], 16) < 90


def _sources(data: pathlib.Path, task: str, split: Split) -> Iterator[tuple[str, Sequence[str]]]:
    if task in ("yelp", "product"):
        folder, corpus = ("yelp", "shen_yelp") if task == "yelp" else ("amazon", "li_amazon")
        for style, to in zip(_SENTIMENT, _SENTIMENT[::-1], strict=True):
            lines = (data / folder / f"{split}.{style}.txt").read_text("utf-8").splitlines()
            yield to, [written_out(line, corpus) for line in lines]
    elif task == "film":  # It has no test split, so its dev is halved.
        table = columns(data / "imdb_pairs/dev.csv")
        half = len(table["negative"]) // 2
        seen = set().union(*columns(data / "imdb_pairs/train.csv").values())
        seen |= set((data / "imdb_pairs/train.unchanged.txt").read_text("utf-8").splitlines())
        for n, (style, to) in enumerate(zip(_SENTIMENT, _SENTIMENT[::-1], strict=True)):
            own = (table[style][:half] if split == "dev" else table[style][half:])[n::2]
            yield to, [text for text in own if split == "dev" or text not in seen]
    elif task == "tense":
        table = columns(data / f"tense_pairs/{split}.csv")
        yield from {"past": table["present"], "present": table["past"]}.items()
    elif task == "nontoxic":
        yield task, list(dict.fromkeys(columns(data / f"paradetox/{split}.csv")["toxic"]))
    elif task == "informal":  # The dev and test of tense are edited prose.
        yield task, columns(data / f"tense_pairs/{split}.csv")["present"]
    else:
        answers = _answers(data / f"ud_ewt/en_ewt-ud-{split}.conllu")
        yield task, [each for each in answers if split == "test" or held_out_of_ewt(each)]


def _answers(path: pathlib.Path) -> Iterator[str]:
    """The sentences of four words or more from Yahoo! Answers."""
    wanted = False
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("# sent_id = "):
            wanted = line.startswith("# sent_id = answers")
        elif wanted and line.startswith("# text = ") and len(line.split()) >= 7:
            yield line.removeprefix("# text = ")
