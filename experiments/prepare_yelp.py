"""Prepares the raw Yelp dump as "Style versus Content" does (section 5), in bounded memory.

python -m experiments.prepare_yelp --reviews=yelp_academic_dataset_review.json --out=FOLDER
"""

import collections
import contextlib
import dataclasses
import pathlib
import random
import sys
import tempfile
from collections.abc import Iterator, Mapping

from tqdm import tqdm

from experiments import binary
from jaxstyle.corpora.published import STYLES
from jaxstyle.runtime import hosts
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import files, labelled, sentences, tokens
from jaxstyle.text.files import lines
from jaxstyle.text.vocabulary import UNKNOWN_WORD

STYLE_OF_STARS = {"1": STYLES[0], "2": STYLES[0], "3": None, "4": STYLES[1], "5": STYLES[1]}
DEV_SHARE, TEST_SHARE = 0.1, 0.2


@dataclasses.dataclass(frozen=True)
class Flags:
    """Turns Yelp's reviews into a corpus folder of negative and positive sentences.

    Attributes:
        reviews: A JSON Lines, CSV or TSV file with the columns "text" and "stars".
        out: A new folder for the SPLIT.STYLE.txt files.
        max_sentences: A review with more sentences is dropped.
        max_tokens: A sentence with more tokens is dropped.
        min_count: A word that the training sentences hold fewer times is unknown.
        seed: For the split and the upsampling.
    """

    reviews: pathlib.Path
    out: pathlib.Path
    max_sentences: int = 10
    max_tokens: int = 15
    min_count: int = 5
    seed: int = 0


def run(flags: Flags) -> dict[str, int]:
    return hosts.first(lambda: _prepare(flags))


def _prepare(flags: Flags) -> dict[str, int]:
    out, rng = flags.out.expanduser().resolve(), random.Random(flags.seed)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UserError(f"{flags.out} already exists. Choose a new folder.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=f"{out.name}.") as name:
        scratch = pathlib.Path(name)
        report = _filter(flags, scratch)
        counts: collections.Counter[str] = collections.Counter()
        sizes = {style: _sizes(style, report[f"{style} sentences"]) for style in STYLES}
        for style in STYLES:
            _split(scratch, style, sizes[style], counts, rng)
        known = {word for word, count in counts.items() if count >= flags.min_count}

        (draft := scratch / "corpus").mkdir()
        largest = max(size["train"] for size in sizes.values())
        for style in STYLES:
            for split, size in sizes[style].items():
                file, wanted = f"{split}.{style}.txt", largest if split == "train" else size
                with open(draft / file, "w", encoding="utf-8") as written:
                    for line in _upsampled(scratch / file, size, wanted, rng):
                        words = [w if w in known else UNKNOWN_WORD for w in line.split()]
                        written.write(" ".join(words) + "\n")
                report[file] = wanted
        draft.rename(out)
    report["known words"] = len(known)
    for key, count in report.items():
        print(f"{key}\t{count}")
    return report


def _filter(flags: Flags, scratch: pathlib.Path) -> collections.Counter[str]:
    """Writes the sentences kept to a file for each style, and counts them and what was dropped."""
    report: collections.Counter[str] = collections.Counter()
    records = files.read_table(flags.reviews.expanduser(), ["text", "stars"])
    with contextlib.ExitStack() as stack:
        kept = {s: stack.enter_context(open(scratch / s, "w", encoding="utf-8")) for s in STYLES}
        for text, written in tqdm((r.values for r in records if r.values), "reviews", disable=None):
            report["reviews"] += 1
            stars = labelled.plain_label(written)
            if stars and stars not in STYLE_OF_STARS:
                raise UserError(
                    f"Review {report['reviews']} of {flags.reviews} has {written[:40]!r} stars, "
                    "not 1, 2, 3, 4 or 5."
                )
            if not (style := STYLE_OF_STARS.get(stars)):
                report["reviews dropped for 3 stars or none"] += 1
            elif len(found := _sentences(text)) > flags.max_sentences:
                report["reviews dropped as too long"] += 1
            else:
                short = [words for words in found if len(words) <= flags.max_tokens]
                kept[style].writelines(" ".join(words) + "\n" for words in short)
                report["sentences dropped as too long"] += len(found) - len(short)
                report[f"{style} sentences"] += len(short)
    return report


def _sentences(review: str) -> list[list[str]]:
    """The whole sentences of a review, however long. A line break ends one too."""
    found = (
        [token.text for token in piece]
        for line in review.splitlines()
        for piece in sentences.pieces(tokens.tokenize(line), sys.maxsize)
    )
    return [words for words in found if any(map(tokens.is_word, words))]


def _sizes(style: str, total: int) -> dict[str, int]:
    dev, test = round(DEV_SHARE * total), round(TEST_SHARE * total)
    if not dev:
        raise UserError(f"Only {total} {style} sentences are left, too few to split in three.")
    return {"train": total - dev - test, "dev": dev, "test": test}


def _split(
    scratch: pathlib.Path,
    style: str,
    sizes: Mapping[str, int],
    counts: collections.Counter[str],
    rng: random.Random,
) -> None:
    """Deals a style's sentences into a file for each split, and counts the words of train."""
    with contextlib.ExitStack() as stack:
        parts = {
            split: stack.enter_context(
                open(scratch / f"{split}.{style}.txt", "w", encoding="utf-8")
            )
            for split in sizes
        }
        for line, split in zip(lines.read_lines(scratch / style), _dealt(sizes, rng), strict=True):
            parts[split].write(line)
            if split == "train":
                counts.update(line.split())


def _upsampled(path: pathlib.Path, size: int, wanted: int, rng: random.Random) -> Iterator[str]:
    """Whole copies of a file's lines, then as many as are still wanted, without replacement."""
    copies, rest = divmod(wanted, size)
    for _ in range(copies):
        yield from lines.read_lines(path)
    if rest:
        draws = _dealt({"repeat": rest, "pass": size - rest}, rng)
        pairs = zip(lines.read_lines(path), draws, strict=True)
        yield from (line for line, draw in pairs if draw == "repeat")


def _dealt(sizes: Mapping[str, int], rng: random.Random) -> Iterator[str]:
    """Each key exactly its number of times, in a uniformly random order that is never held."""
    left = dict(sizes)
    for _ in range(sum(sizes.values())):
        [key] = rng.choices(list(left), list(left.values()))
        left[key] -= 1
        yield key


if __name__ == "__main__":
    binary.main(run, Flags)
