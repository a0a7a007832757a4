"""Carries a rewrite of tokens back into the raw text, as the smallest changes to it."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from jaxstyle.text.edits import alignment, contractions
from jaxstyle.text.edits.typography import Typography
from jaxstyle.text.tokens import Token


class Edit(NamedTuple):
    """Replaces `raw[start:end]` by `text`."""

    start: int
    end: int
    text: str


def edits_for(
    raw: str,
    tokens: Sequence[Token],
    new_words: Sequence[str],
    vocabulary: Container[str] | None = None,
) -> list[Edit]:
    """The edits, in order, that make one piece of a text say `new_words`.

    Args:
        raw: The whole text.
        tokens: A run of `tokenize(raw)`, such as one sentence. No edit reaches outside it.
        new_words: The rewrite in corpus spelling. Its unknown words and numbers are restored from
            the tokens that they line up with, or else dropped.
        vocabulary: The words that the model knows. With it, an unknown word is restored only from
            a token outside it, and such a token keeps its capital as a name does.
    """
    old = [token.text for token in tokens]
    if not old or old == new_words:
        return []
    words = contractions.mend(alignment.align(old, new_words, vocabulary), old)
    typography = Typography(raw, tokens, vocabulary)
    spelt = typography.spell(words)

    edits: list[Edit] = []
    start, pending = tokens[0].start, ""  # `pending` is to replace the raw text from `start` on.
    for i, word in enumerate(words):
        slot = word.slot if word.copied else None
        if i and slot and words[i - 1].copied and words[i - 1].slot == slot - 1:
            pending += raw[tokens[slot - 1].end : tokens[slot].start]
        elif i:
            pending += typography.gap(words[i - 1], word)
        if slot is None or spelt[i] != typography.written[slot]:
            pending += spelt[i]
            continue
        if pending != raw[start : tokens[slot].start]:
            edits.append(_trimmed(raw, start, tokens[slot].start, pending))
        start, pending = tokens[slot].end, ""
    if pending != raw[start : tokens[-1].end]:
        edits.append(_trimmed(raw, start, tokens[-1].end, pending))
    return edits


def apply_edits(raw: str, edits: Iterable[Edit]) -> str:
    """Applies edits that are in order and do not overlap."""
    parts, position = [], 0
    for start, end, text in edits:
        if not position <= start <= end <= len(raw):
            raise ValueError(f"The edit of {start}:{end} is out of order or outside the text.")
        parts += [raw[position:start], text]
        position = end
    return "".join(parts) + raw[position:]


def _trimmed(raw: str, start: int, end: int, text: str) -> Edit:
    """Leaves out the spaces that the old and the new text both begin or end with."""
    while start < end and text[:1] == raw[start] and text[0].isspace():
        start, text = start + 1, text[1:]
    while start < end and text[-1:] == raw[end - 1] and text[-1].isspace():
        end, text = end - 1, text[:-1]
    return Edit(start, end, text)
