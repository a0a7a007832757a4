"""Undoes what tokenising did to contractions, wherever an edit has parted their halves."""

from collections.abc import Sequence

from jaxstyle.text.edits.alignment import Aligned
from jaxstyle.text.tokens import CLITICS, is_word

_NOT = "n't"
_FULL_FORMS = {
    _NOT: "not",
    "'s": "is",
    "'m": "am",
    "'d": "would",
    "'re": "are",
    "'ve": "have",
    "'ll": "will",
}
_STEM_OF = {"can": "ca", "will": "wo", "shall": "sha"}
_WORD_OF = {stem: word for word, stem in _STEM_OF.items()} | {"ai": "is"}
_TAKE_NOT = frozenset(
    {"do", "does", "did", "is", "are", "was", "were", "has", "have", "had"}
    | {"could", "would", "should", "must", "might", "need", *_WORD_OF}
)
_FUSED = frozenset([("gon", "na"), ("wan", "na"), ("got", "ta")])
_AFFECTED = frozenset([*CLITICS, *_STEM_OF, *_WORD_OF])


def joins(left: str, right: str) -> bool:
    """Whether two tokens are written as one word."""
    return right in CLITICS or (left, right) in _FUSED


def mend(words: Sequence[Aligned], old: Sequence[str]) -> list[Aligned]:
    """Respells `ca` alone as `can`, `will n't` as `wo n't`, and `am n't` as `am not`."""
    mended = list(words)
    for i, word in enumerate(words):
        if word.text not in _AFFECTED:
            continue
        before = mended[i - 1].text if i else ""
        after = words[i + 1].text if i + 1 < len(words) else ""
        if word.copied and word.slot is not None:
            old_before = old[word.slot - 1] if word.slot else ""
            old_after = old[word.slot + 1] if word.slot + 1 < len(old) else ""
            if word.text in CLITICS and before == old_before:
                continue
            if word.text not in CLITICS and (after == _NOT) == (old_after == _NOT):
                continue
        text = _respell(before, word.text, after)
        if text != word.text:
            mended[i] = Aligned(text, word.slot, word.slot is not None and old[word.slot] == text)
    return mended


def _respell(before: str, word: str, after: str) -> str:
    if word not in CLITICS:
        return (_STEM_OF if after == _NOT else _WORD_OF).get(word, word)
    has_host = before in _TAKE_NOT if word == _NOT else is_word(before) and before != word
    return word if has_host else _FULL_FORMS[word]
