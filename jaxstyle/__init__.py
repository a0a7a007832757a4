"""Text style transfer, with or without parallel data.

>>> model = jaxstyle.load()
>>> model.transfer(["The soup was cold."], to="positive")
"""

import importlib
import os
from typing import TYPE_CHECKING, Any

from jaxstyle.runtime.errors import UserError

if TYPE_CHECKING:
    from jaxstyle.model import Model, Rewrite
    from jaxstyle.recipes.train import train

__all__ = ["Model", "Rewrite", "UserError", "load", "train"]

# JAX is slow to import, and `--help` needs none of it.
_HOMES = {"Model": "jaxstyle.model", "Rewrite": "jaxstyle.model", "train": "jaxstyle.recipes.train"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'jaxstyle' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def load(folder: os.PathLike[str] | str | None = None) -> "Model":
    """Opens the model in a folder, or the starter model that comes with the package."""
    from jaxstyle.model import Model

    return Model.load(
        os.path.join(os.path.dirname(__file__), "starter") if folder is None else folder
    )
