"""Texts that do not share a target: each has its own, or goes to the style that it lacks."""

import collections
from collections.abc import Callable, Sequence

from jaxstyle.methods import results
from jaxstyle.methods.moves import Attributes, meant
from jaxstyle.methods.results import Rewrite
from jaxstyle.runtime.errors import UserError

Rewriter = Callable[[list[str], str], list[Rewrite]]  # Of texts, to one target.


def each_to_its_own(
    rewrite: Rewriter, texts: Sequence[str], targets: Sequence[str]
) -> list[Rewrite]:
    if len(targets) != len(texts):
        raise UserError(f"There are {len(texts):,} texts, but {len(targets):,} targets.")
    rows = collections.defaultdict(list)
    for row, target in enumerate(targets):
        rows[target].append(row)
    for target, own in rows.items():
        try:
            rewrite([], target)  # Refuses a wrong one before any work is done.
        except UserError as error:
            raise UserError(f"{error} That is the target of {texts[own[0]]!r:.60}.") from error
    found: dict[int, Rewrite] = {}
    for target, own in rows.items():
        found.update(zip(own, rewrite([texts[row] for row in own], target), strict=True))
    return [found[row] for row in range(len(texts))]


def opposites(attributes: Attributes, attribute: str) -> dict[str, str]:
    """Each of an attribute's two styles, and the other."""
    styles = attributes.get(meant(attribute, attributes))
    if styles is None:
        known = "; ".join(f"{name} ({', '.join(own)})" for name, own in attributes.items())
        raise UserError(f"This model has no attribute {attribute!r} to flip. It has: {known}.")
    if len(styles) != 2:
        raise UserError(f"A flip needs two styles, and {attribute} has {', '.join(styles)}.")
    return dict(zip(styles, styles[::-1], strict=True))


def flipped(
    rewrite: Rewriter, texts: Sequence[str], styles: Sequence[str], other: dict[str, str]
) -> list[Rewrite]:
    """Texts that seem to be in `styles`, in the other. One that proves to be in that goes back."""
    found = each_to_its_own(rewrite, texts, [other[style] for style in styles])
    rows = [n for n, each in enumerate(found) if each.status == "already"]
    back = each_to_its_own(rewrite, [texts[n] for n in rows], [styles[n] for n in rows])
    for n, each in zip(rows, back, strict=True):
        found[n] = results.unmoved(each)
    return found
