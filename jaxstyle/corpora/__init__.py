"""Corpora that are fetched by name: the published ones, and `tfds:NAME`."""

from jaxstyle.corpora.published import PUBLISHED, is_published, locate
from jaxstyle.corpora.tfds import TFDS_PREFIX, is_dataset, labels_of, read_rows, register

__all__ = [
    "PUBLISHED",
    "TFDS_PREFIX",
    "is_dataset",
    "is_published",
    "labels_of",
    "locate",
    "read_rows",
    "register",
]
