"""From the names of styles, as a user writes them, to the moves that a method makes."""

from collections.abc import Iterable, Mapping, Sequence

from jaxstyle.methods.interface import BACKGROUND, Move
from jaxstyle.runtime.errors import UserError

Attributes = Mapping[str, tuple[str, ...]]
Names = str | Sequence[str]  # Several in one string are separated by commas.


def between(attributes: Attributes, source: Names | None, to: Names) -> list[Move]:
    """One move for each attribute that has a target."""
    targets, sources = (
        _styles(attributes, to),
        {} if source is None else _styles(attributes, source),
    )
    if stray := sources.keys() - targets.keys():
        raise UserError(f"The source style {sources[stray.pop()]!r} has no target to go with it.")
    return [Move(_sides(attributes[key]), sources.get(key), name) for key, name in targets.items()]


def meant(given: str, names: Iterable[str]) -> str:
    """The name that a user means, or `given`. Case matters only where it tells two names apart."""
    alike = [name for name in names if name.casefold() == given.casefold()]
    return alike[0] if len(alike) == 1 else given


def _styles(attributes: Attributes, names: Names) -> dict[str, str]:
    """The named styles by attribute."""
    attribute_of = {name: key for key, styles in attributes.items() for name in styles}
    found: dict[str, str] = {}
    for given in map(str.strip, names.split(",") if isinstance(names, str) else names or [""]):
        name = meant(given, attribute_of)
        if name not in attribute_of:
            raise UserError(f"This model has no style {name!r}. It has: {', '.join(attribute_of)}.")
        if (other := found.setdefault(attribute_of[name], name)) != name:
            raise UserError(f"A text cannot be both {other} and {name}.")
    return found


def _sides(styles: tuple[str, ...]) -> tuple[str, ...]:
    """A lone style stands against the training corpus."""
    return styles if len(styles) > 1 else (*styles, BACKGROUND)
