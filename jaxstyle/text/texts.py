"""Checks the texts that a caller hands over."""

from collections.abc import Iterable, Mapping

from jaxstyle.runtime.errors import UserError
from jaxstyle.text.files.lines import MAX_LINE_CHARACTERS


def checked(texts: Iterable[str], noun: str = "text") -> list[str]:
    """The strings of a list, a column, an array or any other iterable of them."""
    if isinstance(texts, str | bytes):
        raise UserError(f"Give a list of {noun}s, not one string.")
    dimensions = len(getattr(texts, "shape", [0]))
    if isinstance(texts, Mapping) or dimensions > 1:
        raise UserError(
            f"Give a list of {noun}s or one column, such as table['{noun}'], not a table."
        )
    if not isinstance(texts, Iterable) or not dimensions:
        raise UserError(f"Give a list of {noun}s, not {texts!r:.60}.")
    found = []
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise UserError(f"The {noun} at index {index} is {text!r:.60}, not a string.")
        if len(text) > MAX_LINE_CHARACTERS:
            raise UserError(
                f"The {noun} at index {index} is longer than the limit of "
                f"{MAX_LINE_CHARACTERS:,} characters."
            )
        found.append(str.__str__(text))
    return found
