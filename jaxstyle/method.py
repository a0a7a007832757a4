"""What the transfer methods have in common."""

from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from jaxstyle.text.batches import Encoded

BACKGROUND = ""  # Stands for all of the training sentences, where a style's name is expected.

Ids = list[int]


class Request(NamedTuple):
    """How to rewrite. The edit method has no beam."""

    source: str
    target: str
    strength: float = 1.0
    beam: int = 1
    n_best: int = 1


class Method(Protocol):
    """A way to rewrite sentences of token ids."""

    def log_chances(self, data: Encoded, styles: tuple[str, ...]) -> np.ndarray:
        """The log-probability that each sentence is in each of an attribute's styles."""

    def rewrite(self, data: Encoded, request: Request) -> list[list[Ids]]:
        """Up to `n_best` rewrites of each sentence, best first; none where none is good enough."""

    def with_style(self, name: str, examples: Encoded) -> Self:
        """A copy that knows one more style, from the statistics of its examples."""

    def stored(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Settings for JSON, and nested arrays."""


def normalised(logits_NxS: np.ndarray) -> np.ndarray:
    return logits_NxS - np.logaddexp.reduce(logits_NxS, axis=1, keepdims=True)


def by_words(log_rates_SxV: np.ndarray, data: Encoded) -> np.ndarray:
    """Each sentence's log-probability of each style by naive Bayes, [N, S]."""
    return normalised(np.add.reduceat(log_rates_SxV.T[data.ids], data.offsets[:-1]))
