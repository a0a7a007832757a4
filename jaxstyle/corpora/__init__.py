"""Corpora that are fetched by name: the published ones, those of pairs, and `tfds:NAME`."""

from jaxstyle.corpora.pairs import PAIRS, is_published_pairs
from jaxstyle.corpora.published import PUBLISHED, is_published, locate
from jaxstyle.corpora.tfds import TFDS_PREFIX, is_dataset, labels_of, read_rows, register

__all__ = [
    "PAIRS",
    "PUBLISHED",
    "TFDS_PREFIX",
    "is_dataset",
    "is_published",
    "is_published_pairs",
    "labels_of",
    "locate",
    "read_rows",
    "register",
]
