"""How much of a source's style its rewrite still holds, by the words that lean to that style."""

from collections.abc import Callable, Sequence

import numpy as np

_FAINT = np.log(1.5)  # A word starts to carry style when one style uses it this much more often.
_CEILING = np.log(20.0)  # Keeps one extreme word from hiding the others in its sentence.
_BEFORE, _AFTER = 3, 2  # The context in which a style word is judged.


def source_style(
    sentences: Sequence[str],
    leanings: Callable[[Sequence[str]], np.ndarray],
    belief: Callable[[list[str]], np.ndarray],
) -> np.ndarray:
    """How much source style the words of each sentence hold, whatever else the sentence says.

    `leanings` gives the log of each word's rate in the target style over that in the source style.
    A word that leans to the source style counts by its leaning, times the classifier's `belief` in
    that style on seeing only the word's surroundings within its clause. So "good" counts in "it was
    good , but i hate it" and not in "it was not good".
    """
    phrases: dict[str, int] = {}
    found = []
    for index, sentence in enumerate(sentences):
        tokens = sentence.split()
        weights = (np.clip(-leanings(tokens), _FAINT, _CEILING) - _FAINT) ** 2
        for place, weight in enumerate(weights.tolist()):
            if weight:
                phrase = phrases.setdefault(_surroundings(tokens, place), len(phrases))
                found.append((index, phrase, weight))
    if not found:
        return np.zeros(len(sentences))
    owners, which, weights = map(np.array, zip(*found, strict=True))
    return np.bincount(owners, weights * belief(list(phrases))[which], minlength=len(sentences))


def share(before_N: np.ndarray, after_N: np.ndarray) -> np.ndarray:
    """The share of the source's `source_style` that the rewrite still holds."""
    return np.minimum(after_N / np.maximum(before_N, 0.1), 1)


def _surroundings(tokens: list[str], place: int) -> str:
    start, stop = place, place + 1
    while start > max(place - _BEFORE, 0) and not _is_punctuation(tokens[start - 1]):
        start -= 1
    while stop < min(place + 1 + _AFTER, len(tokens)) and not _is_punctuation(tokens[stop]):
        stop += 1
    return " ".join(tokens[start:stop])


def _is_punctuation(token: str) -> bool:
    return not any(map(str.isalnum, token))
