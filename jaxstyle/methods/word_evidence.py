"""What any word method can tell of whether a sentence was rightly rewritten, or rightly left.

One set of weights serves every model, so each figure is bounded, and none names a word or a style.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from jaxstyle.methods.interface import Evidence
from jaxstyle.text.vocabulary import END

if TYPE_CHECKING:
    from jaxstyle.methods.words import Read

SURE = 6.0  # Log-odds past which more certainty tells nothing more.


class Seen(NamedTuple):
    """Sentences, one to a row, and the classifier's log-odds that each is in the target style."""

    read: "Read"
    odds_N: np.ndarray

    def take(self, rows: list[int]) -> "Seen":
        return Seen(self.read.take(rows), self.odds_N[rows])

    @property
    def confidence_N(self) -> np.ndarray:
        return self.odds_N.clip(-SURE, SURE)

    @property
    def length_N(self) -> np.ndarray:
        """In logs, and 0 for a typical sentence."""
        return np.log(self.read.data.lengths / 10)


class Stale(NamedTuple):
    """How far each sentence's stalest word leans to the source style.

    Attributes:
        share_N: That, as a share of the way to the word that leans furthest to the target.
    """

    nats_N: np.ndarray
    share_N: np.ndarray

    @classmethod
    def of(cls, seen: Seen, leans_NxT: np.ndarray) -> "Stale":
        leans_NxT = np.where(seen.read.tokens_NxT > END, leans_NxT, 0)
        stale_N, fresh_N = -leans_NxT.min(1), leans_NxT.max(1)
        return cls(stale_N, stale_N / (stale_N + fresh_N + 1e-6))


def by_row(figures: Mapping[str, np.ndarray | float]) -> list[Evidence]:
    rows = np.column_stack(np.broadcast_arrays(*figures.values())).astype(float).tolist()
    return [dict(zip(figures, row, strict=True)) for row in rows]


def of_leaving(seen: Seen, stale: Stale) -> list[Evidence]:
    return by_row(
        {
            "left": 1.0,
            "left: confidence": seen.confidence_N,
            "left: stale": np.log1p(stale.nats_N.clip(0, SURE)),
            "left: stale share": stale.share_N,
            "left: length": seen.length_N,
        }
    )


def of_rewrites(old: Seen, new: Seen) -> list[Evidence]:
    """From the words and the pairs of words that changed, for a method that writes whole sentences.

    The counts are 0 where one word took the place of another.
    """
    old_NxT, new_NxT = old.read.tokens_NxT, new.read.tokens_NxT
    same_NxTxT = old_NxT[:, :, None] == new_NxT[:, None]
    lost_NxT = (old_NxT > END) & ~same_NxTxT.any(2)
    paired_NxT = (same_NxTxT[:, :-1, :-1] & same_NxTxT[:, 1:, 1:]).any(1)
    new_pairs_N = ((new_NxT[:, :-1] > END) & ~paired_NxT).sum(1)
    return by_row(
        {
            "changed": 1.0,
            "doubt": (SURE - new.confidence_N) / 2,
            "resized": old.read.data.lengths != new.read.data.lengths,
            "lost": np.log1p(lost_NxT.sum(1)) - np.log(2),
            "new pairs": np.log1p(new_pairs_N) - np.log(3),
            "repeats": repeats(old, new),
        }
    )


def repeats(old: Seen, new: Seen) -> np.ndarray:
    """Whether the rewrite says words twice more often than its source does."""

    def count(seen: Seen) -> np.ndarray:
        ordered_NxT = np.sort(seen.read.tokens_NxT)
        return ((np.diff(ordered_NxT) == 0) & (ordered_NxT[:, 1:] > END)).sum(1)

    return count(new) > count(old)
