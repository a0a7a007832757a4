"""What a corpus holds, and whether a model can be trained on it."""

import collections

import numpy as np

from jaxstyle.runtime.errors import UserError
from jaxstyle.text.corpus import Corpus, Split

MIN_SENTENCES = 50  # Distinct training sentences in each style, below which training is refused.
FEW_SENTENCES = 2000
IMBALANCE = 3  # How many times larger than another a style can be before it is remarked on.

_ROWS_SHOWN = 5
# About a fifth of English text, and rare in other languages.
_ENGLISH = frozenset(
    [
        "the",
        "and",
        "to",
        "of",
        "it",
        "that",
        "this",
        "you",
        "for",
        "with",
        "are",
        "have",
        "not",
        "n't",
        "they",
        "my",
        "but",
        "our",
        "their",
    ]
)


def counts(corpus: Corpus, split: Split) -> dict[str, dict[str, int]]:
    """The number of sentences in each style of each attribute."""
    return {
        attribute: {style: int(np.sum(labels_N == label)) for label, style in enumerate(styles)}
        for labels_N, (attribute, styles) in zip(
            split.labels_NxA.T, corpus.attributes.items(), strict=True
        )
    }


def describe(corpus: Corpus) -> str:
    """A short account of the sentences kept, and of those set aside and why."""
    train, dev = counts(corpus, corpus.train), counts(corpus, corpus.dev)
    names = {(a, style): f"{a}: {style}" for a, styles in train.items() for style in styles}
    report = _table("Sentences", {name: (train[a][s], dev[a][s]) for (a, s), name in names.items()})

    audit = corpus.audit
    report.append(
        f"Left out of train: {audit.duplicates:,} duplicates, "
        f"{audit.conflicts:,} under two labels, {audit.leaks:,} also in dev or test."
    )
    if audit.skipped:
        reasons = ", ".join(f"{n:,} ({reason})" for reason, n in sorted(audit.skipped.items()))
        report.append(f"Rows skipped: {reasons}.")
    for sizes in train.values():
        (fewest, small), (most, large) = (f((n, s) for s, n in sizes.items()) for f in (min, max))
        if fewest and most > IMBALANCE * fewest:
            report.append(
                f"Imbalance: {large!r} is {most / fewest:.1f} times the size of {small!r}."
            )
        if MIN_SENTENCES <= fewest < FEW_SENTENCES:
            report.append(
                f"{small!r} has few sentences. Expect weak rewrites below about {FEW_SENTENCES:,}."
            )
    return "\n".join(report + _describe_pairs(corpus))


def _table(title: str, rows: dict[str, tuple[int, int]]) -> list[str]:
    width = max(map(len, [title, *rows])) + 2
    lines = [f"{name:<{width}}{train:>10,}{dev:>8,}" for name, (train, dev) in rows.items()]
    return [f"{title:<{width}}{'train':>10}{'dev':>8}", *lines]


def _describe_pairs(corpus: Corpus) -> list[str]:
    if not any(corpus.pairs.values()):
        return []
    audit, pairs = corpus.audit, corpus.pairs
    train, dev = (
        collections.Counter(f"{pair.source_style} to {pair.target_style}" for pair in pairs[name])
        for name in ("train", "dev")
    )
    report = [
        "",
        *_table("Pairs", {name: (train[name], dev[name]) for name in sorted(train | dev)}),
    ]
    if unchanged := sum(pair.source == pair.target for pair in pairs["train"]):
        report.append(
            f"{unchanged:,} training pairs change nothing, and teach what to leave alone."
        )
    report.append(
        f"Pairs left out of train: {audit.pair_duplicates:,} duplicates, "
        f"{audit.pair_leaks:,} with a side also in dev or test."
    )
    for name, rows in audit.misaligned.items():
        shown = ", ".join(map(str, rows[:_ROWS_SHOWN])) + ", ..." * (len(rows) > _ROWS_SHOWN)
        report.append(
            f"{len(rows):,} misaligned rows of {name} hold another row's rewrite and are not "
            f"trained on: {shown} (the first pair is row 1)."
        )
    if audit.unaligned:
        report.append(f"{audit.unaligned:,} sentences of long texts have no counterpart: left out.")
    if audit.unrelated:
        report.append(
            f"{audit.unrelated:,} rewrites share next to no word with their source, and are kept. "
            "Texts that are not rewrites of each other belong under --style."
        )
    return report


def require_trainable(corpus: Corpus) -> None:
    """Refuses a corpus that cannot give a model, saying what is needed."""
    for sizes in counts(corpus, corpus.train).values():
        for style, size in sizes.items():
            if size >= MIN_SENTENCES:
                continue
            advice = "Add examples, or leave the style out or merge it with another."
            if corpus.audit.conflicts > size:
                advice = (
                    f"{corpus.audit.conflicts:,} sentences were left out for having two labels: "
                    "is the same text given for two styles?"
                )
            raise UserError(
                f"The style {style!r} has {size} distinct sentences to train on. It needs at least "
                f"{MIN_SENTENCES}, and works well from some thousands. {advice}"
            )


def is_english(corpus: Corpus) -> bool:
    """Whether English function words make up their usual share of the training sentences."""
    sentences = corpus.train.sentences
    words = " ".join(sentences[:: len(sentences) // 2000 + 1]).split()
    return sum(word in _ENGLISH for word in words) > 0.08 * len(words)
