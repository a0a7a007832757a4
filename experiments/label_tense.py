"""Turns any corpus folder into one whose styles are past and present.

python -m experiments.label_tense --data=CORPUS_FOLDER --out=FOLDER [--limit=N]
"""

import dataclasses
import functools
import itertools
import random

from tqdm import tqdm

from experiments import binary
from jaxstyle import corpora, tense
from jaxstyle.runtime import hosts, storage
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import corpus
from jaxstyle.text.files import lines


@dataclasses.dataclass(frozen=True)
class Flags:
    """Labels the sentences of a corpus by tense.

    Attributes:
        data: A folder of SPLIT.STYLE.txt files, or a published corpus's name.
        out: A new folder for SPLIT.past.txt and SPLIT.present.txt.
        limit: Tag at most this many sentences of each split, drawn at random.
        seed: For that draw, and for the order of the output.
    """

    data: str
    out: str
    limit: int | None = None
    seed: int = 0


def main(flags: Flags) -> None:
    out = storage.path(flags.out)
    if flags.limit is not None and flags.limit < 1:
        raise UserError(f"--limit must be at least 1, but is {flags.limit}.")
    if hosts.first(lambda: out.exists() and (not out.is_dir() or any(out.iterdir()))):
        raise UserError(f"{out} already exists. Choose a new folder.")
    labelled: dict[str, list[str]] = {}
    for split in corpus.SPLITS:
        paths = sorted(corpora.locate(flags.data).glob(f"{split}.*.txt"))
        sentences = list(dict.fromkeys(s.strip() for path in paths for s in lines.read_lines(path)))
        random.Random(flags.seed).shuffle(sentences)
        sentences = sentences[: flags.limit]
        own = map(tense.label, tqdm(hosts.share(sentences), split, disable=None))
        parts: list[list[str | None]] = hosts.gather(functools.partial(list, own))
        for sentence, label in zip(sentences, itertools.chain(*parts), strict=True):
            if label:
                labelled.setdefault(f"{split}.{label}.txt", []).append(sentence)
    if not labelled:
        raise UserError(f"{flags.data} has no SPLIT.STYLE.txt file with a sentence of one tense.")
    storage.write({out / name: "\n".join([*each, ""]) for name, each in labelled.items()})
    for name, sentences in sorted(labelled.items()):
        print(f"{name}\t{len(sentences)}")


if __name__ == "__main__":
    binary.main(main, Flags)
