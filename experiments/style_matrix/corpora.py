"""Several corpora as one training set, and other labels for its sentences."""

import dataclasses
import itertools
import re
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from jaxstyle.nn.batches import Encoded
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.corpus import SPLITS, UNLABELLED, Corpus, CorpusBuilder, Split, read_corpus
from jaxstyle.text.tokens import NUMBER

ATTITUDES, TENSES, STARS = ("negative", "positive"), ("past", "present"), ("1", "2", "4", "5")
# Each flag that names a corpus, and the styles that the corpus must have.
STYLES = {
    "yelp": ATTITUDES,
    "yelp_tense": TENSES,
    "yelp_stars": STARS,
    "amazon": ATTITUDES,
    "amazon_tense": TENSES,
}

# By attribute and style, the styles of a joined corpus that make it up.
Labels = Mapping[str, Mapping[str, Sequence[str]]]

_PRONOUN = "i|you|he|she|it|we|they|that|there|who|what"
_AUXILIARY = "do|does|did|is|are|was|were|has|have|had|ca|wo|ai|could|would|should|must|need"
_SPELLINGS = [
    (re.compile(r"\bnum_(?:num|extend)\b"), NUMBER),
    (re.compile(rf"\b({_AUXILIARY})n t(?!\S)"), r"\1 n't"),
    (re.compile(rf"\b({_PRONOUN}|could|would|should) (m|d|re|ve|ll)(?!\S)"), r"\1 '\2"),
    (re.compile(r"\b([a-z]{2,}) s(?!\S)"), r"\1 's"),
]


def read(flags: object) -> dict[str, Corpus]:
    """The corpora that the flags name, by flag."""
    found = {name: read_corpus([getattr(flags, name)]) for name in STYLES if hasattr(flags, name)}
    for name, corpus in found.items():
        has = styles(corpus)
        if not set(STYLES[name]) <= set(has) or (name != "yelp_stars" and len(has) > 2):
            raise UserError(
                f"--{name} needs the styles {', '.join(STYLES[name])}, but has {', '.join(has)}."
            )
    return found


def styles(corpus: Corpus) -> list[str]:
    return list(itertools.chain.from_iterable(corpus.attributes.values()))


def in_yelp_spelling(sentence: str) -> str:
    """Amazon's `won t`, `it s` and `num_num` as `wo n't`, `it 's` and `_num_`."""
    for pattern, spelling in _SPELLINGS:
        sentence = pattern.sub(spelling, sentence)
    return sentence


def respelled(corpus: Corpus) -> Corpus:
    return _built({"style": corpus}, "{style}", in_yelp_spelling)


def joined(parts: Mapping[str, Corpus]) -> Corpus:
    """An attribute for each part, whose styles are named "PART STYLE".

    A sentence that any part holds in dev or test is left out of train.
    """
    return _built(parts, "{part} {style}", str)


def _built(parts: Mapping[str, Corpus], name: str, spell: Callable[[str], str]) -> Corpus:
    builder = CorpusBuilder()
    for part, corpus in parts.items():
        for style, split in itertools.product(styles(corpus), SPLITS):
            sentences = map(spell, corpus.sentences(split, style))
            builder.add(part, name.format(part=part, style=style), split, sentences)
    return builder.build()


def labels_of(**parts: str) -> Labels:
    """For each attribute, the labels that one part of a joined corpus came with."""
    return {
        attribute: {style: [f"{part} {style}"] for style in STYLES[part]}
        for attribute, part in parts.items()
    }


def relabelled(corpus: Corpus, labels: Labels) -> Corpus:
    """The same sentences with these labels alone."""
    places = {
        style: (column, label)
        for column, each in enumerate(corpus.attributes.values())
        for label, style in enumerate(each)
    }

    def split(old: Split) -> Split:
        labels_NxA = np.full((len(old), len(labels)), UNLABELLED, np.int32)
        for attribute, groups in enumerate(labels.values()):
            for new, group in enumerate(groups.values()):
                for column, label in map(places.__getitem__, group):
                    labels_NxA[old.labels_NxA[:, column] == label, attribute] = new
        return Split(old.sentences, labels_NxA)

    attributes = {attribute: tuple(groups) for attribute, groups in labels.items()}
    return Corpus(attributes, split(corpus.train), split(corpus.dev), split(corpus.test))


def labelled_part(data: WordCorpus, corpus: Corpus) -> WordCorpus:
    """The training sentences of a corpus that have a label, in the vocabulary of `data`."""
    train = corpus.train.select((corpus.train.labels_NxA != UNLABELLED).any(axis=1))
    encoded = Encoded.from_text(train.sentences, data.vocabulary)
    return WordCorpus(dataclasses.replace(corpus, train=train), data.vocabulary, encoded, data.dev)
