"""Labelled sentences and pairs in train, dev and test splits, and how they are put together."""

from jaxstyle.text.corpus.builder import CorpusBuilder, check_style_name
from jaxstyle.text.corpus.sources import read_corpus, split_spec
from jaxstyle.text.corpus.splits import DEFAULT_ATTRIBUTE, SPLITS, UNLABELLED, Audit, Corpus, Split

__all__ = [
    "DEFAULT_ATTRIBUTE",
    "SPLITS",
    "UNLABELLED",
    "Audit",
    "Corpus",
    "CorpusBuilder",
    "Split",
    "check_style_name",
    "read_corpus",
    "split_spec",
]
