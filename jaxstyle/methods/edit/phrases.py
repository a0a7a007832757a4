"""The phrases that an edit can take out or put in: nothing, a word, or a frequent run of words."""

import dataclasses
import functools

import numpy as np

from jaxstyle.nn.batches import Encoded
from jaxstyle.text import privacy
from jaxstyle.text.tokens import NUMBER, is_word
from jaxstyle.text.vocabulary import END, PAD, UNKNOWN, Vocabulary

LONGEST = 3
EMPTY = END  # No span holds END, so its id is free to mean the empty phrase.
NONE = PAD  # A span that is no phrase.
_UNLIKE_SENTENCES = 3
_BITS = 20  # For each word of a packed key.
_COUNTED_TOKENS = 5_000_000  # Runs are counted in this much text, which bounds the memory.


def _keys(words: np.ndarray) -> np.ndarray:
    """One integer for each run of words along the last axis."""
    return (words.astype(np.int64) << _BITS * np.arange(words.shape[-1])).sum(-1)


def _windows(tokens: np.ndarray, length: int) -> np.ndarray:
    """The run that starts at each place of the last axis."""
    padded = np.pad(tokens, [(0, 0)] * (tokens.ndim - 1) + [(0, length - 1)])
    return np.lib.stride_tricks.sliding_window_view(padded, length, axis=-1)


def _widespread(keys_R: np.ndarray, data: Encoded) -> np.ndarray:
    """Which of the runs occur in more than the variants of a sentence or two."""
    kept_R = np.zeros(len(keys_R), bool)
    for length in range(2, LONGEST + 1):
        every = _keys(_windows(data.ids[:_COUNTED_TOKENS], length))
        places = np.flatnonzero(np.isin(every, keys_R))
        places = places[np.argsort(every[places], kind="stable")]
        owners = data.offsets.searchsorted(places, "right") - 1
        starts, stops = every[places].searchsorted([keys_R, keys_R + 1])
        for run in np.flatnonzero(starts < stops):
            own = owners[starts[run] : stops[run]]
            sentences = (data.ids[data.offsets[n] : data.offsets[n + 1] - 1].tolist() for n in own)
            kept_R[run] = privacy.varied(sentences, _UNLIKE_SENTENCES)
    return kept_R


@dataclasses.dataclass(frozen=True, eq=False)
class Phrases:
    """A word's phrase id is its token id; the runs of two and three words follow."""

    vocabulary: Vocabulary
    runs_Rx3: np.ndarray  # Padded with PAD, in the order of their keys.

    @classmethod
    def build(
        cls, vocabulary: Vocabulary, data: Encoded, runs: int, screened: bool = False
    ) -> "Phrases":
        """Takes the most frequent runs; if `screened`, only those of several unlike sentences."""
        found = []
        for length in range(2, LONGEST + 1):
            windows = _windows(data.ids[:_COUNTED_TOKENS], length)
            keys = _keys(windows[(windows > UNKNOWN).all(1)])
            found.append(np.unique(keys, return_counts=True))
        keys, counts = map(np.concatenate, zip(*found, strict=True))
        best = np.argsort(-counts, kind="stable")[:runs]
        keys = np.sort(keys[best[counts[best] >= 5]])
        keys = keys[_widespread(keys, data)] if screened else keys
        words = keys[:, None] >> _BITS * np.arange(LONGEST) & (1 << _BITS) - 1
        return cls(vocabulary, words.astype(np.int32))

    def __len__(self) -> int:
        return len(self.vocabulary) + len(self.runs_Rx3)

    @functools.cached_property
    def words_Px3(self) -> np.ndarray:
        singles = np.zeros((len(self.vocabulary), LONGEST), np.int32)
        singles[UNKNOWN:, 0] = np.arange(UNKNOWN, len(singles))
        return np.concatenate([singles, self.runs_Rx3])

    @functools.cached_property
    def lengths_P(self) -> np.ndarray:
        return (self.words_Px3 != PAD).sum(1)

    @functools.cached_property
    def editable_P(self) -> np.ndarray:
        """Unknown words and numbers are never taken out or put in."""
        fixed = np.isin(self.words_Px3, [UNKNOWN, *self.vocabulary.encode([NUMBER])])
        return (fixed.sum(1) == 0) & (np.arange(len(self)) != NONE)

    @functools.cached_property
    def marks_V(self) -> np.ndarray:
        """True for punctuation and other tokens that are not words."""
        return ~np.array([is_word(word) for word in self.vocabulary.words])

    @functools.cached_property
    def stems_Px3(self) -> np.ndarray:
        """Ids for the first 2, 3 and 4 letters of each phrase's rarest word."""
        stems = [
            np.unique(np.array(self.vocabulary.words, f"U{n}"), return_inverse=True)[1]
            for n in (2, 3, 4)
        ]
        return np.stack(stems, axis=1)[self.words_Px3.max(1)]

    @functools.cached_property
    def _run_keys(self) -> np.ndarray:
        return np.append(_keys(self.runs_Rx3), np.iinfo(np.int64).max)

    def spans(self, tokens: np.ndarray) -> np.ndarray:
        """The phrase of each length from 0 to 3 that starts at each token: [..., T, 4]."""
        columns = [np.where(tokens == PAD, NONE, EMPTY), np.where(tokens == END, NONE, tokens)]
        for length in range(2, LONGEST + 1):
            windows = _windows(tokens, length)
            keys = _keys(windows)
            place = self._run_keys.searchsorted(keys)
            found = (self._run_keys[place] == keys) & (windows[..., -1] != PAD)
            columns.append(np.where(found, len(self.vocabulary) + place, NONE))
        return np.stack(columns, axis=-1).astype(np.int32)

    def totals(self, data: Encoded) -> np.ndarray:
        """How often each phrase occurs in all of the sentences."""
        return self.count(data, np.zeros(len(data), int), 1)[0]

    def count(self, data: Encoded, groups_N: np.ndarray, size: int) -> np.ndarray:
        """How often each phrase occurs in each group of sentences but group -1: [size, P]."""
        counts = np.zeros((size + 1) * len(self), np.int64)
        for start in range(0, len(data), 50_000):
            part = slice(start, start + 50_000)
            offsets = data.offsets[start : part.stop + 1]
            groups = np.repeat(groups_N[part] + 1, data.lengths[part])
            cells = groups[:, None] * len(self) + self.spans(data.ids[offsets[0] : offsets[-1]])
            counts += np.bincount(cells.ravel(), minlength=len(counts))
        counts = counts.reshape(size + 1, -1)[1:]
        counts[:, NONE] = 0
        return counts
