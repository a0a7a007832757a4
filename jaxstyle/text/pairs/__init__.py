"""Texts with their rewrites: how they are read, checked and aligned into sentences."""

from collections.abc import Mapping
from typing import NamedTuple


class Pair(NamedTuple):
    """A raw sentence and its rewrite in another style, which may be the same sentence."""

    source: str
    target: str
    source_style: str
    target_style: str

    def reversed(self) -> "Pair":
        return Pair(self.target, self.source, self.target_style, self.source_style)

    def restyled(self, names: Mapping[str, str]) -> "Pair":
        """The pair with other names for its styles."""
        return Pair(self.source, self.target, names[self.source_style], names[self.target_style])
