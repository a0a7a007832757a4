"""How far each phrase leans to a style, from counts alone."""

from collections.abc import Mapping

import numpy as np

from jaxstyle.methods.edit.phrases import EMPTY
from jaxstyle.methods.interface import BACKGROUND
from jaxstyle.text.vocabulary import UNKNOWN

_PRIOR_COUNT = 2.0  # A phrase's rate is pulled to its prior as if by this many sightings.
_RIDGE_TOKENS = 2000.0  # The text at which a style's direction gets half of its length.
_COMMON = 1e-3  # Above this frequency a phrase's own count tells enough, so it stops weighing more.


def log_lifts(
    counts: Mapping[str, np.ndarray], name: str, rows_PxE: np.ndarray | None = None
) -> np.ndarray:
    """The smoothed log of how much more frequent each phrase is in a style than in the corpus.

    A few examples miss most of a style's words. Given phrase vectors, the prior is a log-linear
    tilt of the corpus that moves its mean vector to the examples', so that one past verb speaks for
    the others. Unknown words then tell nothing: examples from any other source have more of them
    than the corpus, and one would put a whole sentence in the style.
    """
    own, everywhere = counts[name], counts[BACKGROUND]
    expected = everywhere * own[EMPTY] / everywhere[EMPTY]
    prior = np.zeros(len(own))
    if rows_PxE is not None:
        own = np.where(np.arange(len(own)) == UNKNOWN, expected, own)
        damping = np.minimum(1, _COMMON * everywhere[EMPTY] / (everywhere + 1))
        weights = damping * everywhere / (damping * everywhere).sum()
        centred = rows_PxE - weights @ rows_PxE
        shift = (damping * own) @ centred / (damping * own).sum()
        tilt = np.linalg.lstsq(centred.T @ (weights[:, None] * centred), shift, rcond=1e-4)[0]
        prior = centred @ tilt * own[EMPTY] / (own[EMPTY] + _RIDGE_TOKENS)
        prior = np.minimum(prior, 2.0)
        prior[UNKNOWN] = 0
    return prior + np.log((own + _PRIOR_COUNT) / (expected * np.exp(prior) + _PRIOR_COUNT))


def opposite(log_lifts_P: np.ndarray) -> np.ndarray:
    """The log lifts of the rest of the corpus, taking the style to be half of it."""
    return np.log(np.maximum(2 - np.exp(log_lifts_P), 0.25))
