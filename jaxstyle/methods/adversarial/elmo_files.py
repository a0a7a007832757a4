"""Reads ELMo as it is published: an options.json, and the weights in HDF5."""

import dataclasses
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from jaxstyle.methods.adversarial.elmo import (
    ACTIVATIONS,
    CHARACTERS,
    GATES,
    Architecture,
    CharacterEncoder,
)
from jaxstyle.runtime.errors import UserError


class Pretrained(NamedTuple):
    """The character CNN with its parameters, and the LSTMs' shape with those of each direction."""

    encoder: CharacterEncoder
    encoder_params: dict[str, Any]
    architecture: Architecture
    directions: dict[str, Any]


def read(folder: os.PathLike[str] | str) -> Pretrained:
    """Reads a folder with one *options.json and one *.hdf5, or one with "weights" in its name."""
    folder = Path(folder)
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Name the one that holds ELMo's two files.")
    options = _only(folder, "*options.json")
    path = _only(folder, "*weights*.hdf5", "*.hdf5")
    encoder, architecture = _read_options(options)
    weights = _Weights(_read_arrays(path), f"{path} does not fit {options.name}")
    encoder_params = _encoder_params(weights, encoder)
    directions = {
        name: {
            f"lstm_{n}": _lstm_params(weights, architecture, direction, n)
            for n in range(architecture.layers)
        }
        for direction, name in enumerate(("forwards", "backwards"))
    }
    weights.require_all_taken()
    return Pretrained(encoder, encoder_params, architecture, directions)


def _only(folder: Path, *patterns: str) -> Path:
    """The one file of the first pattern that any match. Hidden ones, as macOS leaves, do not."""
    for pattern in patterns:
        names = sorted(path.name for path in folder.glob(pattern) if not path.name.startswith("."))
        if len(names) > 1:
            raise UserError(f"{folder} has several {pattern} files: {', '.join(names)}. Keep one.")
        if names:
            return folder / names[0]
    raise UserError(f"There is no ELMo in {folder}: it has no {patterns[-1]} file.")


def _whole(value: Any, name: str, least: int = 1) -> int:
    if type(value) is not int or value < least:
        raise ValueError(f"{name} is {value!r}, not a whole number of at least {least}")
    return value


def _limit(value: Any, name: str) -> float | None:
    if value is not None and not (type(value) in (int, float) and value > 0):
        raise ValueError(f"{name} is {value!r}, not a positive number")
    return value


def _read_options(path: Path) -> tuple[CharacterEncoder, Architecture]:
    try:
        options = json.loads(path.read_bytes())
        cnn, lstm = options["char_cnn"], options["lstm"]
        size, cells, layers = (_whole(lstm[n], n) for n in ("projection_dim", "dim", "n_layers"))
        cell_clip, clip = (_limit(lstm.get(name), name) for name in ("cell_clip", "proj_clip"))
        skips = bool(lstm.get("use_skip_connections"))
        architecture = Architecture(size, cells, layers, cell_clip, clip, skips)
        filters = tuple((_whole(w, "a width"), _whole(n, "a count")) for w, n in cnn["filters"])
        if not filters:
            raise ValueError("it lists no filters")
        if cnn["activation"] not in ACTIVATIONS:
            raise ValueError(f"activation is {cnn['activation']!r}, not {' or '.join(ACTIVATIONS)}")
        shortest = max(3, *(width for width, _ in filters))
        encoder = CharacterEncoder(
            architecture.size,
            _whole(cnn["embedding"]["dim"], "the embedding's dim"),
            filters,
            _whole(cnn.get("n_highway", 0), "n_highway", 0),
            cnn["activation"],
            _whole(cnn["max_characters_per_token"], "max_characters_per_token", shortest),
        )
    except KeyError as error:
        raise UserError(f"Cannot read {path} as ELMo's options: it has no {error}.") from error
    except (OSError, TypeError, ValueError) as error:
        raise UserError(f"Cannot read {path} as ELMo's options: {error}.") from error
    return encoder, architecture


def _read_arrays(path: Path) -> dict[str, np.ndarray]:
    try:
        import h5py
    except ImportError as error:
        raise UserError("Reading ELMo needs h5py: pip install 'jaxstyle[elmo]'") from error
    arrays = {}

    def keep(name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset) and name.startswith(("char_embed", "CNN", "RNN")):
            arrays[name] = np.asarray(item, np.float32)

    try:
        with h5py.File(path, "r") as file:
            file.visititems(keep)
    except (KeyError, OSError, RuntimeError, TypeError, ValueError) as error:
        raise UserError(f"Cannot read {path} as HDF5 ({error}). Download it again.") from error
    if not arrays:
        raise UserError(f"{path} holds none of ELMo's weights.")
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise UserError(f"{path} is damaged: {name} is not finite. Download it again.")
    return arrays


@dataclasses.dataclass
class _Weights:
    """A file's arrays, each taken once with the shape that the options give it."""

    left: dict[str, np.ndarray]
    mismatch: str

    def take(self, name: str, *shape: int) -> np.ndarray:
        if name not in self.left:
            raise self._error(f"it has no {name}")
        if self.left[name].shape != shape:
            raise self._error(f"{name} has shape {self.left[name].shape}, not {shape}")
        return self.left.pop(name)

    def dense(self, group: str, name: str, *shape: int) -> dict[str, np.ndarray]:
        kernel = self.take(f"{group}/W_{name}", *shape).reshape(-1, shape[-1])
        return {"kernel": kernel, "bias": self.take(f"{group}/b_{name}", shape[-1])}

    def require_all_taken(self) -> None:
        if self.left:
            raise self._error(f"the options have no place for {min(self.left)}")

    def _error(self, cause: str) -> UserError:
        return UserError(f"{self.mismatch}: {cause}. Use the two files of one model.")


def _encoder_params(weights: _Weights, encoder: CharacterEncoder) -> dict[str, Any]:
    inputs, features = encoder.character_size, sum(count for _, count in encoder.filters)
    params: dict[str, Any] = {"characters": weights.take("char_embed", CHARACTERS, inputs)}
    for n, (width, count) in enumerate(encoder.filters):
        params[f"convolution_{n}"] = weights.dense("CNN", f"cnn_{n}", 1, width, inputs, count)
    for n in range(encoder.highways):
        params[f"highway_{n}"] = {
            # Despite its name, the file's "carry" gate weighs the transformed input.
            "gate": weights.dense(f"CNN_high_{n}", "carry", features, features),
            "transform": weights.dense(f"CNN_high_{n}", "transform", features, features),
        }
    return params | {"projection": weights.dense("CNN_proj", "proj", features, encoder.size)}


def _lstm_params(
    weights: _Weights, architecture: Architecture, direction: int, layer: int
) -> dict[str, np.ndarray]:
    group = f"RNN_{direction}/RNN/MultiRNNCell/Cell{layer}/LSTMCell"
    size, cell_size = architecture.size, architecture.cell_size
    kernels = np.split(weights.take(f"{group}/W_0", 2 * size, 4 * cell_size), 4, axis=1)
    biases = np.split(weights.take(f"{group}/B", 4 * cell_size), 4)
    params = {"projection": weights.take(f"{group}/W_P_0", cell_size, size)}
    for gate, kernel, bias in zip(GATES, kernels, biases, strict=True):
        params |= {f"kernel_{gate}": kernel, f"bias_{gate}": bias}
    return params
