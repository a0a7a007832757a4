"""A score for each rewrite that needs no reference: style x content x fluency, each from 0 to 1.

A product is low when any part is, so a system cannot copy some sentences and replace others and
collect the average of both (Krishna et al. 2020). Nothing here is particular to one language or
kind of style: which words carry style is learned from the corpus.
"""

import dataclasses
import functools
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import scipy.optimize
import scipy.special

from jaxstyle.metrics.vectors import WordVectors

VERSION = 1  # Part of the score's signature. Raise it with any change to this file's numbers.

# Fitted by experiments.fit_joint.
CONTENT_WEIGHTS = (2.77, 1.32)
CONTENT_BY_CHANCE = 0.05
FLUENCY_WEIGHTS = (3.33, 1.28, -2.03, -1.38, 0.57)

# A word starts to carry style when one style uses it 1.5 times as often, and does fully at 8.
_FAINT, _FULL = np.log(1.5), np.log(8.0)
_CEILING = np.log(20.0)  # Keeps one extreme word from hiding the others in its sentence.
_COMMON = 0.01  # A word this frequent has half the content of a rare one (Arora et al. 2017).
_STYLE_DISCOUNT = 0.5
_BEFORE, _AFTER = 3, 2  # The context in which a style word is judged.
_STEM = 3
_GOOD_FIT = 1.5


@dataclasses.dataclass(frozen=True)
class Words:
    """What the corpus says of each word, for one direction of transfer.

    Attributes:
        frequencies_V: Each word's share of the corpus, by its row in `vectors`.
        leanings_V: The log of its rate in the target style over its rate in the source style.
        unknown: The row that stands for any other word.
    """

    vectors: WordVectors
    frequencies_V: np.ndarray
    leanings_V: np.ndarray
    unknown: int

    def rows(self, words: Sequence[str]) -> list[int]:
        return [self.vectors.rows.get(word, self.unknown) for word in words]

    @functools.cached_property
    def information_V(self) -> np.ndarray:
        return _COMMON / (_COMMON + self.frequencies_V)

    @functools.cached_property
    def directions_VxD(self) -> np.ndarray:
        table_VxD = self.vectors.table_VxD
        units_VxD = table_VxD / np.linalg.norm(table_VxD, axis=1, keepdims=True)
        units_VxD[self.unknown] = 0
        return units_VxD


def style_shift(before_N: np.ndarray, after_N: np.ndarray) -> np.ndarray:
    """How much of the way to certainty a classifier's belief in the target style has moved.

    A copy scores 0, even where the classifier already took the source for the target style.
    """
    return np.clip((after_N - before_N) / np.maximum(1 - before_N, 1e-6), 0, 1)


def source_style(
    sentences: Sequence[str], words: Words, belief: Callable[[list[str]], np.ndarray]
) -> np.ndarray:
    """How much source style the words of each sentence hold, whatever else the sentence says.

    Each word that leans to the source style counts by its leaning, times the classifier's `belief`
    in the source style on seeing only the word's surroundings within its clause. So "good" counts
    in "it was good , but i hate it" and not in "it was not good".
    """
    weights_V = (np.clip(-words.leanings_V, _FAINT, _CEILING) - _FAINT) ** 2
    phrases: dict[str, int] = {}
    found = []
    for index, sentence in enumerate(sentences):
        tokens = sentence.split()
        for place, weight in enumerate(weights_V[words.rows(tokens)].tolist()):
            if weight:
                phrase = phrases.setdefault(_surroundings(tokens, place), len(phrases))
                found.append((index, phrase, weight))
    if not found:
        return np.zeros(len(sentences))
    owners, which, weights = map(np.array, zip(*found, strict=True))
    return np.bincount(owners, weights * belief(list(phrases))[which], minlength=len(sentences))


def stale_share(before_N: np.ndarray, after_N: np.ndarray) -> np.ndarray:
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


def content_changes(source: str, output: str, words: Words) -> tuple[float, float]:
    """The content that a rewrite lost and that it added, each as a share of the source's.

    Words weigh by their rarity. Dropping a source-style word costs less, and so does one new
    target-style word for each word dropped. Swapping a style word for a close one (an antonym,
    another tense) costs least. Word order is left to fluency.
    """
    old, new = Counter(source.split()), Counter(output.split())
    lost, added = list((old - new).elements()), list((new - old).elements())
    lost_rows, added_rows = words.rows(lost), words.rows(added)
    lost_style = _style_degree(-words.leanings_V[lost_rows])
    added_style = _style_degree(words.leanings_V[added_rows])
    added_style[np.argsort(-added_style, kind="stable")[max(len(lost), 1) :]] = 0
    lost_costs = words.information_V[lost_rows] * (1 - _STYLE_DISCOUNT * lost_style)
    added_costs = words.information_V[added_rows] * (1 - _STYLE_DISCOUNT * added_style)
    if lost and added:
        cosines = words.directions_VxD[lost_rows] @ words.directions_VxD[added_rows].T
        stems = [[_shared_stem(first, second) for second in added] for first in lost]
        excused = np.clip(np.maximum(cosines, stems), 0, 1)
        excused *= np.maximum.outer(lost_style, added_style)
        rows, columns = scipy.optimize.linear_sum_assignment(excused, maximize=True)
        lost_costs[rows] *= 1 - excused[rows, columns]
        added_costs[columns] *= 1 - excused[rows, columns]
    total = words.information_V[words.rows(source.split())].sum()
    return lost_costs.sum() / total, added_costs.sum() / total


def _style_degree(leanings: np.ndarray) -> np.ndarray:
    return np.clip((leanings - _FAINT) / (_FULL - _FAINT), 0, 1)


def _shared_stem(first: str, second: str) -> float:
    """The share of the shorter word with which both begin: 1 for "order" and "ordered"."""
    if first[:_STEM] != second[:_STEM] or min(len(first), len(second)) < _STEM:
        return 0.0
    same = list(map(str.__eq__, first, second))
    return [*same, False].index(False) / len(same)


def similarity(changes_Nx2: np.ndarray, weights: Sequence[float] = CONTENT_WEIGHTS) -> np.ndarray:
    """1 where `content_changes` found none, falling towards 0."""
    return np.exp(-changes_Nx2 @ np.array(weights))


def content_kept(changes_Nx2: np.ndarray) -> np.ndarray:
    """`similarity`, rescaled so that what unrelated sentences have on average earns nothing."""
    return np.maximum(similarity(changes_Nx2) - CONTENT_BY_CHANCE, 0) / (1 - CONTENT_BY_CHANCE)


def closed(source: str, output: str) -> str:
    """The rewrite with its source's last mark if it has none: a lost stop is no bad grammar."""
    last, mark = output.rpartition(" ")[2], source.rpartition(" ")[2]
    return f"{output} {mark}" if _is_punctuation(mark) and not _is_punctuation(last) else output


def context_fit(surprisals: np.ndarray, frequencies: np.ndarray) -> tuple[float, float]:
    """How well a sentence's tokens suit their contexts, apart from how rare they are.

    A token's fit is the log of its probability in context over its frequency. Returns the mean fit
    (SLOR; Kann et al. 2018), and the log of 1 plus what the tokens after the first lack of a good
    fit, which one misplaced word raises however long the sentence is.
    """
    fits = -surprisals - np.log(frequencies)
    return float(fits.mean()), float(np.log1p(np.maximum(_GOOD_FIT - fits[1:], 0).sum()))


def naturalness(
    source_Nx2: np.ndarray, output_Nx2: np.ndarray, weights: Sequence[float] = FLUENCY_WEIGHTS
) -> np.ndarray:
    """The chance that a rewrite reads naturally, from its `context_fit` and its source's."""
    return scipy.special.expit(weights[0] + np.hstack([output_Nx2, source_Nx2]) @ weights[1:])


def fluency_kept(source_Nx2: np.ndarray, output_Nx2: np.ndarray) -> np.ndarray:
    """A rewrite's `naturalness` as a share of its source's, so blandness earns nothing past 1."""
    return np.minimum(naturalness(source_Nx2, output_Nx2) / naturalness(source_Nx2, source_Nx2), 1)
