"""The pretrained BART that an adapter rests on: found, checked, and kept ready in the cache."""

import contextlib
import dataclasses
import io
import json
import math
import os
import re
import weakref
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
from flax import traverse_util
from tokenizers import Tokenizer

from jaxstyle.methods.seq2seq import bart
from jaxstyle.methods.seq2seq.script import Speller
from jaxstyle.nn.linear import compute_dtype
from jaxstyle.nn.losses import Params
from jaxstyle.runtime import cache, hub, storage
from jaxstyle.runtime.errors import Unavailable, UserError

DEFAULT = "facebook/bart-base"
MAX_TOKENS = 256  # Of one sentence, and of its rewrite.
_CONFIG, _TOKENIZER, _WEIGHTS = _FILES = ("config.json", "tokenizer.json", "model.safetensors")
_ALIGNMENT = 64  # JAX uses mapped memory in place when it is aligned so.


class Name(NamedTuple):
    """All that a bundle holds of its base.

    Attributes:
        source: A name on the Hugging Face hub, or a folder.
        revision: The hub's commit, so that a later one does not replace it.
        sha256: Of its three files.
    """

    source: str
    revision: str | None
    sha256: str


@dataclasses.dataclass(frozen=True, eq=False)
class Base:
    name: Name
    architecture: bart.Architecture
    weights: Params
    speller: Speller

    @property
    def size(self) -> int:
        return self.weights["shared"]["weight"].shape[1]


_open: "weakref.WeakValueDictionary[tuple[Name, Path], Base]" = weakref.WeakValueDictionary()


def find(source: os.PathLike[str] | str = DEFAULT) -> Base:
    """The base in a folder, or else under this name on the hub, which is downloaded once."""
    name, folder = _fetched(os.fspath(source), None)
    return _cached(name) or _converted(name, folder)


def load(name: Name) -> Base:
    """The very base that an adapter was trained on. $JAXSTYLE_BASE names a folder that has it."""
    if base := _cached(name):
        return base
    if other := os.environ.get("JAXSTYLE_BASE"):  # It may be meant for another model.
        with contextlib.suppress(UserError):
            return _checked(name, other)
    try:
        return _checked(name, name.source)
    except Unavailable as error:
        raise Unavailable(f"{error} {other} does not have it." if other else str(error)) from error


def _checked(name: Name, source: str) -> Base:
    found, folder = _fetched(source, name.revision)
    if found.sha256 != name.sha256:
        raise UserError(
            f"{source} is not the base that this model was trained on: its files differ. "
            "Set JAXSTYLE_BASE to a folder with the original, or train the model again."
        )
    return _converted(name, folder)


def _fetched(source: str, revision: str | None) -> tuple[Name, Path]:
    folder = Path(source).expanduser()
    if folder.is_dir():
        source, revision = str(folder.resolve()), None
    elif not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", source):
        raise Unavailable(
            f"There is no folder {source}. A base is a folder, or a hub name such as {DEFAULT}. "
            "If a model's base has moved, set JAXSTYLE_BASE to its folder."
        )
    else:
        config = _downloaded(source, revision, _CONFIG)
        folder, revision = config.parent, config.parent.name
    if not (folder / _CONFIG).is_file():
        raise UserError(f"The base {source} has no {_CONFIG}.")
    _architecture(source, folder)  # Before the large file is fetched.
    paths = [_downloaded(source, revision, file) if revision else folder / file for file in _FILES]
    for path in paths:
        if not path.is_file():
            raise UserError(f"The base {source} has no {path.name}.")
    return Name(source, revision, hub.digest(paths)), folder


def _downloaded(source: str, revision: str | None, file: str) -> Path:
    advice = (
        f"copy its {', '.join(_FILES)} to a folder. Name that with --base to train, and with "
        "JAXSTYLE_BASE to use a model."
    )
    return hub.downloaded("The base", source, revision, file, advice)


def _architecture(source: str, folder: Path) -> bart.Architecture:
    try:
        config = json.loads((folder / _CONFIG).read_bytes())
        if (kind := config.get("model_type")) != "bart":
            raise ValueError(f"its architecture is {kind!r}")
        marks = [config.get(f"{name}_token_id") for name in ("bos", "pad", "eos")]
        if (
            config["activation_function"] != "gelu"
            or marks != [bart.BEGIN, bart.PAD, bart.END]
            or config["encoder_attention_heads"] != config["decoder_attention_heads"]
            or config["max_position_embeddings"] < MAX_TOKENS
        ):
            raise ValueError("its activation, special tokens, heads or length are not BART's")
        return bart.Architecture(
            config["encoder_attention_heads"],
            config["encoder_layers"],
            config["decoder_layers"],
            config["d_model"] ** 0.5 if config.get("scale_embedding") else 1.0,
        )
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UserError(f"The base must be a BART, and {source} is not: {error}.") from error


def _read_weights(path: Path) -> dict[str, np.ndarray]:
    """By their paths in `bart.Bart`. Matrices are rounded as their products would round them."""
    from safetensors import safe_open

    weights = {}
    with safe_open(path, "numpy") as file:
        for published in file.keys():  # noqa: SIM118 - it cannot be iterated
            key = published.removeprefix("model.").replace("layers.", "layers_")
            key = re.sub(r"lm_head|\w+\.embed_tokens", "shared", key)
            array = file.get_tensor(published)
            matrix = array.ndim == 2 and not re.search("positions|bias", key)
            weights[key] = array.astype(compute_dtype() if matrix else np.float32)
    if not np.any(weights.get("final_logits_bias")):
        weights.pop("final_logits_bias", None)
    return weights


def _converted(name: Name, folder: Path) -> Base:
    """Reads the published files, and leaves them in the cache as one block that can be mapped."""
    architecture = _architecture(name.source, folder)
    try:
        weights = _read_weights(folder / _WEIGHTS)
        tokenizer = (folder / _TOKENIZER).read_text("utf-8")
        base = _assembled(name, architecture, weights, tokenizer)
        one = np.zeros((1, 1), np.int32)
        jax.eval_shape(bart.Bart(architecture).apply, {"base": base.weights}, one, one)
    except Exception as error:  # Neither library has a narrower kind.
        raise UserError(f"The files of the base {name.source} are damaged: {error}") from error
    block, places = io.BytesIO(), {}
    for key, array in weights.items():
        places[key] = (block.tell(), array.shape, array.dtype.name)
        block.write(array.tobytes() + bytes(-array.nbytes % _ALIGNMENT))
    index = {"architecture": vars(architecture), "tokenizer": tokenizer, "places": places}
    contents = (block.getvalue(), json.dumps(index).encode())
    with contextlib.suppress(OSError):  # With no room in the cache, it works from memory.
        storage.write_here(dict(zip(map(storage.path, _kept(name)), contents, strict=True)))
    return _cached(name) or base


def _kept(name: Name) -> tuple[Path, Path]:
    stem = cache.cache_folder("bases") / f"{name.sha256}-{compute_dtype().name}"
    return stem.with_suffix(".bin"), stem.with_suffix(".json")


def _cached(name: Name) -> Base | None:
    block_path, index_path = _kept(name)
    if (name, block_path) in _open:  # A second mapping would count as memory a second time.
        return _open[name, block_path]
    with contextlib.suppress(Exception):  # What is absent or damaged is made again.
        index, block = json.loads(index_path.read_bytes()), np.memmap(block_path, mode="r")
        weights = {
            key: np.frombuffer(block, np.dtype(kind), math.prod(shape), start).reshape(shape)
            for key, (start, shape, kind) in index["places"].items()
        }
        architecture = bart.Architecture(**index["architecture"])
        base = _open[name, block_path] = _assembled(name, architecture, weights, index["tokenizer"])
        return base
    return None


def _assembled(
    name: Name, architecture: bart.Architecture, weights: dict[str, Any], tokenizer: str
) -> Base:
    nested = traverse_util.unflatten_dict(weights, sep=".")
    return Base(name, architecture, nested, Speller(Tokenizer.from_str(tokenizer)))
