"""Which words and phrases of a corpus a model may spell out."""

import re
from collections.abc import Collection, Container, Hashable, Iterable, Sequence

from jaxstyle.text.vocabulary import RESERVED_WORDS, Vocabulary

_LONGEST_WORD = 40
_ADDRESS_OR_ID = re.compile(
    r"""
      .@ | @. | ://                # An e-mail address or a URL.
    | (\d\D*){5}                   # A telephone, card or account number, or a date.
    | [^\W\d]-?\d{3}               # ab123
    | [^\W\d]\d+[^\W\d]+\d         # a1b2
    | ^(?=\w{8})\w*[^\W\d]\d       # jsmith84
    | [^\W_]_+[^\W_]               # j_smith
    """,
    re.VERBOSE,
)
_DOTTED = re.compile(r"\w\w\.\w\w|\w\.\w\w\w")  # A host or a user's name, unlike "i.e" or "p.m."


def identifies(word: str, common: Container[str] = ()) -> bool:
    """Whether a token looks like an address or an id. A `common` word with ".com" is a brand."""
    if len(word) > _LONGEST_WORD or _ADDRESS_OR_ID.search(word):
        return True
    name = word.removesuffix(".com")
    return bool(_DOTTED.search(word)) and not (name.isalpha() and name in common)


def _unlike(words: set[Hashable], others: Iterable[set[Hashable]]) -> bool:
    """Sentences that share more than half of all their words are one sentence, changed a little."""
    return all(2 * len(words & other) <= len(words | other) for other in others)


def varied(sentences: Iterable[Collection[Hashable]], count: int) -> bool:
    """Whether `count` of the sentences are unlike one another."""
    found: list[set[Hashable]] = []
    for words in map(set, sentences):
        if _unlike(words, found):
            found.append(words)
        if len(found) == count:
            return True
    return False


def screened(vocabulary: Vocabulary, sentences: Sequence[str]) -> Vocabulary:
    """Without addresses and ids, or the words that only variants of one sentence have."""
    doubted = {word for word in vocabulary.words if word not in RESERVED_WORDS}
    first: dict[str, set[Hashable]] = {}
    for words in map(str.split, sentences):
        for word in doubted.intersection(words):
            if word not in first:
                first[word] = set(words)
            elif _unlike(set(words), [first[word]]):
                doubted.remove(word)
    kept = (w for w in vocabulary.words if w not in doubted and not identifies(w, vocabulary))
    return Vocabulary(tuple(kept))
