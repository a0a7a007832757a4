"""A model on disk: bundle.json, and a file of arrays for each part. Opening one runs no code."""

import contextlib
import io
import json
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from etils import epath
from flax import traverse_util

from jaxstyle.runtime import hosts, storage
from jaxstyle.runtime.errors import UserError

FORMAT = 2
DESCRIPTION, WEIGHTS = "bundle.json", "weights.npz"  # Part NAME's arrays are in NAME.weights.npz.


class Part(NamedTuple):
    """A part's settings, and where its arrays are: in a file, under names with a prefix."""

    settings: dict[str, Any]
    checksum: int
    file: str
    prefix: str = ""


class Bundle(NamedTuple):
    """What bundle.json says. No array is read until it is asked for."""

    folder: epath.Path
    description: dict[str, Any]
    parts: dict[str, Part]

    def arrays(self, name: str) -> dict[str, Any]:
        """A part's nested arrays, as the first host sees them."""
        _, checksum, file, prefix = self.parts[name]
        content = hosts.first((self.folder / file).read_bytes)
        if zlib.crc32(content) != checksum:
            raise ValueError(f"{file} is not the file that was saved, or has been replaced since")
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            own = {
                key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)
            }
        return traverse_util.unflatten_dict(own, sep="/")


def write(
    location: os.PathLike[str] | str,
    description: dict[str, Any],
    parts: Mapping[str, tuple[dict[str, Any], dict[str, Any]]],
) -> None:
    """Writes a bundle from each part's settings and arrays, or replaces one. Other files stay."""
    folder, listed = storage.path(location), {}
    files: dict[epath.Path, str | bytes] = {}
    for name, (settings, arrays) in parts.items():
        file = io.BytesIO()
        np.savez(file, allow_pickle=False, **traverse_util.flatten_dict(arrays, sep="/"))
        files[folder / _file(name)] = file.getvalue()
        listed[name] = {"checksum": zlib.crc32(file.getvalue()), "settings": settings}
    fields = {"format": FORMAT, **description, "parts": listed}
    files[folder / DESCRIPTION] = json.dumps(fields, ensure_ascii=False, indent=1) + "\n"
    replaced = set()
    with contextlib.suppress(UserError):  # What cannot be opened lists no files to remove.
        replaced = {folder / part.file for part in read(folder).parts.values()}
    storage.write(files)
    storage.remove(replaced - files.keys())


def exists(folder: os.PathLike[str] | str) -> bool:
    return hosts.first(storage.path(folder).joinpath(DESCRIPTION).is_file)


def require_free(location: os.PathLike[str] | str, overwrite: bool) -> None:
    """Refuses a place for a new model that would lose something, before any work is done."""
    out = storage.path(location)
    if hosts.first(out.is_file):
        raise UserError(f"{out} is a file. A model needs a folder.")
    if not overwrite and hosts.first(lambda: exists(out) or any(out.glob(f"*{WEIGHTS}"))):
        raise UserError(
            f"There is already a model in {out}. Choose another folder, or add --overwrite "
            "(in Python, overwrite=True)."
        )


def read(location: os.PathLike[str] | str) -> Bundle:
    """Opens a bundle of this format or an earlier one, as the first host sees it."""
    folder = storage.path(location)
    if not exists(folder):
        hint = f" Did you mean {folder / 'model'}?" if exists(folder / "model") else ""
        raise UserError(f"There is no model in {folder}: it has no {DESCRIPTION}.{hint}")
    with checked(folder):
        fields = json.loads(hosts.first((folder / DESCRIPTION).read_bytes))
        version = int(fields.pop("format"))
        if version < 1:
            raise ValueError(f"its format is {version}")
        if version <= FORMAT:
            parts = _parts_of_format_1(fields) if version == 1 else _parts(fields)
            return Bundle(folder, fields, parts)
    raise UserError(
        f"The model in {folder} has format {version}, and this jaxstyle reads up to {FORMAT}. "
        "Upgrade jaxstyle to open it."
    )


def _file(name: str) -> str:
    if not name.isalnum():
        raise ValueError(f"{name!r} cannot name a part")
    return f"{name}.{WEIGHTS}"


def _parts(fields: dict[str, Any]) -> dict[str, Part]:
    listed = fields.pop("parts").items()
    return {name: Part(part["settings"], part["checksum"], _file(name)) for name, part in listed}


def _parts_of_format_1(fields: dict[str, Any]) -> dict[str, Part]:
    """Its methods shared one vocabulary and one file."""
    words = {key: fields.pop(key) for key in ("vocabulary", "max_tokens")}
    checksum, listed = fields.pop("checksum"), fields.pop("methods").items()
    return {name: Part(own | words, checksum, WEIGHTS, f"{name}/") for name, own in listed}


@contextlib.contextmanager
def checked(folder: os.PathLike[str] | str) -> Iterator[None]:
    """Turns what goes wrong while a bundle's contents are taken apart into one message."""
    try:
        yield
    except UserError:  # It has its message.
        raise
    except (
        ArithmeticError,
        AttributeError,
        EOFError,
        FileNotFoundError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
        zipfile.BadZipFile,
    ) as error:
        fault = (
            f"it has no {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
        )
        raise UserError(
            f"The model in {folder} is damaged ({fault}). Copy or train it again."
        ) from error


def require_rows(array: np.ndarray, words: int) -> None:
    """An index past the end of an array would go unnoticed in compiled code."""
    if len(array) != words:
        raise ValueError(f"its weights are for {len(array)} words, not {words}")


def require_shapes(arrays: Mapping[str, np.ndarray], **shapes: tuple[int, ...]) -> None:
    for name, shape in shapes.items():
        if arrays[name].shape != shape:
            raise ValueError(f"its {name} have the shape {arrays[name].shape}, not {shape}")


def narrowed(params: Any) -> Any:
    """Network weights as they are stored: float16, which is finer than the products round to."""
    return traverse_util.path_aware_map(lambda _, x: np.asarray(x, np.float16), params)


def widened(params: Any) -> Any:
    return traverse_util.path_aware_map(lambda _, x: np.asarray(x, np.float32), params)
