"""Text style transfer without parallel data.

>>> model = jaxstyle.load()
>>> model.transfer(["The soup was cold."], to="positive")
"""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jaxstyle.transfer import Model


def load(folder: os.PathLike[str] | str | None = None) -> "Model":
    """Opens the model in a folder, or the starter model that comes with the package."""
    from jaxstyle.transfer import Model  # JAX is slow to import, and `--help` needs none of it.

    return Model.load(
        os.path.join(os.path.dirname(__file__), "starter") if folder is None else folder
    )
