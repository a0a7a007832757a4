"""A model on disk: a folder with bundle.json and weights.npz. Opening one runs no code."""

import io
import json
import os
import zipfile
import zlib
from typing import Any

import numpy as np
from flax import traverse_util

from jaxstyle import hosts, storage
from jaxstyle.errors import UserError

FORMAT = 1
DESCRIPTION, WEIGHTS = "bundle.json", "weights.npz"


def write(
    location: os.PathLike[str] | str, description: dict[str, Any], arrays: dict[str, Any]
) -> None:
    """Writes a bundle, or replaces one. Other files in the folder stay."""
    folder, file = storage.path(location), io.BytesIO()
    np.savez(file, allow_pickle=False, **traverse_util.flatten_dict(arrays, sep="/"))
    weights = file.getvalue()
    header = {"format": FORMAT, "checksum": zlib.crc32(weights)}
    text = json.dumps(header | description, ensure_ascii=False, indent=1)
    storage.write({folder / WEIGHTS: weights, folder / DESCRIPTION: text + "\n"})


def exists(folder: os.PathLike[str] | str) -> bool:
    return hosts.first(storage.path(folder).joinpath(DESCRIPTION).is_file)


def read(location: os.PathLike[str] | str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The description and the nested arrays that `write` was given, as the first host sees them."""
    folder = storage.path(location)
    if not exists(folder):
        hint = f" Did you mean {folder / 'model'}?" if exists(folder / "model") else ""
        raise UserError(f"There is no model in {folder}: it has no {DESCRIPTION}.{hint}")
    try:
        description = json.loads(hosts.first((folder / DESCRIPTION).read_bytes))
        version = int(description.pop("format"))
        if version <= FORMAT:
            weights = hosts.first((folder / WEIGHTS).read_bytes)
            if zlib.crc32(weights) != description.pop("checksum"):
                raise ValueError(f"{WEIGHTS} is not the file that was saved")
            with np.load(io.BytesIO(weights), allow_pickle=False) as arrays:
                return description, traverse_util.unflatten_dict(dict(arrays), sep="/")
    except (
        AttributeError,
        FileNotFoundError,
        KeyError,
        TypeError,
        ValueError,
        zipfile.BadZipFile,
    ) as error:
        raise damaged(folder, error) from error
    raise UserError(
        f"The model in {folder} has format {version}, and this jaxstyle reads up to {FORMAT}. "
        "Upgrade jaxstyle to open it."
    )


def damaged(folder: os.PathLike[str] | str, cause: Exception) -> UserError:
    return UserError(f"The model in {folder} is damaged ({cause}). Copy or train it again.")


def require_rows(array: np.ndarray, words: int) -> None:
    """An index past the end of an array would go unnoticed in compiled code."""
    if len(array) != words:
        raise ValueError(f"its weights are for {len(array)} words, not {words}")


def narrowed(params: Any) -> Any:
    """Network weights as they are stored: float16, which is finer than the products round to."""
    return traverse_util.path_aware_map(lambda _, x: np.asarray(x, np.float16), params)


def widened(params: Any) -> Any:
    return traverse_util.path_aware_map(lambda _, x: np.asarray(x, np.float32), params)
