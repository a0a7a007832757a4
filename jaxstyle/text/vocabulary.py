"""The words that a model knows, and their ids."""

import collections
import dataclasses
import functools
import itertools
from collections.abc import Iterable

PAD, END, UNKNOWN = 0, 1, 2  # END is also the token that a decoder starts from.
RESERVED_WORDS = ("<pad>", "<end>", "<unk>")
UNKNOWN_WORD = RESERVED_WORDS[UNKNOWN]


@dataclasses.dataclass(frozen=True)
class Vocabulary:
    """Word `words[i]` has id `i`. The reserved words come first."""

    words: tuple[str, ...]

    @classmethod
    def build(
        cls, sentences: Iterable[str], min_count: int = 1, max_size: int | None = None
    ) -> "Vocabulary":
        """Lists the words of tokenised sentences by falling frequency, ties alphabetically.

        `max_size` counts the reserved words too.
        """
        counts = collections.Counter(itertools.chain.from_iterable(map(str.split, sentences)))
        kept = [w for w, count in counts.items() if count >= min_count and w not in RESERVED_WORDS]
        kept.sort(key=lambda word: (-counts[word], word))
        return cls((*RESERVED_WORDS, *kept)[:max_size])

    @functools.cached_property
    def ids(self) -> dict[str, int]:
        """The id of each word. Text cannot spell the padding or the end of a sentence."""
        return {word: i for i, word in enumerate(self.words) if i not in (PAD, END)}

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self.ids

    def encode(self, words: Iterable[str]) -> list[int]:
        """The ids of words, with no END added."""
        find = self.ids.get
        return [find(word, UNKNOWN) for word in words]

    def decode(self, ids: Iterable[int]) -> list[str]:
        """The words up to the first END, without padding."""
        return [self.words[i] for i in itertools.takewhile(lambda i: i != END, ids) if i != PAD]
