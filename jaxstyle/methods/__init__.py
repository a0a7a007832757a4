"""The ways to rewrite a sentence: one interface, and a folder for each method."""

import pkgutil
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from jaxstyle.methods.interface import Method


class Homes(NamedTuple):
    """Where a method's class is and, if `train` offers it, its `jaxstyle.recipes.job.Recipe`."""

    method: str
    recipe: str | None = None


# A model's default is the first of these that it has, and that can write the style asked for.
METHODS = {
    "seq2seq": Homes("jaxstyle.methods.seq2seq.method:Seq2Seq", "jaxstyle.recipes.seq2seq"),
    "edit": Homes("jaxstyle.methods.edit.editor:Editor", "jaxstyle.recipes.editor"),
    "ns": Homes("jaxstyle.methods.ns.method:NS", "jaxstyle.recipes.ns"),
    "adversarial": Homes("jaxstyle.methods.adversarial.method:Adversarial"),
}
RECIPES = {name: homes.recipe for name, homes in METHODS.items() if homes.recipe}


def method_class(name: str) -> "type[Method]":
    """Imports a method, which no other method needs."""
    return pkgutil.resolve_name(METHODS[name].method)
