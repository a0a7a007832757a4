"""The ways to rewrite a sentence: one interface, and a folder for each method."""

import pkgutil
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jaxstyle.methods.interface import Method

# A model's default is the first of these that it has, and that can write the style asked for.
METHODS = {
    "edit": "jaxstyle.methods.edit.editor:Editor",
    "ns": "jaxstyle.methods.ns.method:NS",
    "adversarial": "jaxstyle.methods.adversarial.method:Adversarial",
}


def method_class(name: str) -> "type[Method]":
    """Imports a method, which no other method needs."""
    return pkgutil.resolve_name(METHODS[name])
