"""Which words carry a style: read from a list, or derived from how each style uses them."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from jaxstyle.runtime.errors import UserError

# A derived lexicon holds the words that one style uses this many times as often as another.
RATIO = 5.0
# Every word starts with this many uses, shared among the styles, so a rare word leans little.
_PRIOR_USES = 10.0


def log_rates(counts_SxV: np.ndarray) -> np.ndarray:
    """The smoothed log rate of each word in each style of one attribute.

    The difference of two rows is how far each word leans from one style to the other, in nats.
    """
    sizes_Sx1 = np.maximum(counts_SxV.sum(axis=1, keepdims=True), 1)
    return np.log(counts_SxV / sizes_Sx1 + _PRIOR_USES / sizes_Sx1.sum())


def style_words(log_rates_SxV: np.ndarray) -> np.ndarray:
    """The indices of the words in an attribute's derived lexicon."""
    return np.flatnonzero(np.ptp(log_rates_SxV, axis=0) >= np.log(RATIO))


def read_lexicon(paths: Iterable[Path]) -> frozenset[str]:
    """Reads lists of one word a line. Lines starting with ; or # are comments, as in Hu and Liu's.

    Their list has one Latin-1 letter, so a word that is not UTF-8 is tolerated and matches nothing.
    """
    words: set[str] = set()
    for path in paths:
        try:
            lines = path.read_text(encoding="utf-8-sig", errors="replace").lower().splitlines()
        except OSError as error:
            raise UserError(f"Cannot read the lexicon {path}: {error.strerror}.") from error
        entries = [line.strip() for line in lines if line.strip()[:1] not in ("", ";", "#")]
        if not entries or any("\0" in entry for entry in entries):
            raise UserError(f"The lexicon {path} must be UTF-8 text with one word a line.")
        words.update(entries)
    return frozenset(words)
