"""The pretrained encoder under the joint score. It is a RoBERTa, whose layers are like BART's."""

import json
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
from flax import traverse_util
from tokenizers import Tokenizer

from jaxstyle.methods.seq2seq.script import Speller
from jaxstyle.nn.linear import compute_dtype
from jaxstyle.nn.losses import Params
from jaxstyle.runtime import hub
from jaxstyle.runtime.errors import UserError

NAME, REVISION = "cross-encoder/nli-MiniLM2-L6-H768", "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d"
FOLDER = "JAXSTYLE_JOINT_ENCODER"  # The variable that names a folder with its files.
_CONFIG, _TOKENIZER, _WEIGHTS = _FILES = ("config.json", "tokenizer.json", "model.safetensors")
_MODULES = {
    "attention.self.query": "self_attn.q_proj",
    "attention.self.key": "self_attn.k_proj",
    "attention.self.value": "self_attn.v_proj",
    "attention.output.dense": "self_attn.out_proj",
    "attention.output.LayerNorm": "self_attn_layer_norm",
    "intermediate.dense": "fc1",
    "output.dense": "fc2",
    "output.LayerNorm": "final_layer_norm",
}


class Encoder(NamedTuple):
    """`weights` are named as `bart.Bart` names its encoder's."""

    heads: int
    layers: int
    weights: Params
    speller: Speller
    sha256: str


def files() -> list[Path]:
    if not (folder := os.environ.get(FOLDER)):
        advice = f"copy its {', '.join(_FILES)} to a folder, and name that with {FOLDER}."
        return [hub.downloaded("The encoder", NAME, REVISION, file, advice) for file in _FILES]
    paths = [Path(folder).expanduser() / file for file in _FILES]
    if absent := [path.name for path in paths if not path.is_file()]:
        raise UserError(f"{FOLDER} names {folder}, which has no {' or '.join(absent)}.")
    return paths


def load(sha256: str | None = None) -> Encoder:
    """Refuses files other than those with this hash."""
    from safetensors.numpy import load_file

    config, tokenizer, weights = paths = files()
    found = hub.digest(paths)
    if sha256 not in (None, found):
        raise UserError(
            f"The files in {config.parent} are not those of {NAME} at revision {REVISION[:7]}. "
            "Copy them again, or if they were downloaded, delete that model's folder."
        )
    shape = json.loads(config.read_bytes())
    heads, layers = shape["num_attention_heads"], shape["num_hidden_layers"]
    speller = Speller(Tokenizer.from_file(str(tokenizer)))
    return Encoder(heads, layers, _renamed(load_file(weights), layers), speller, found)


def _renamed(published: dict[str, np.ndarray], layers: int) -> Params:
    def table(name: str) -> np.ndarray:
        return published[f"roberta.embeddings.{name}_embeddings.weight"]

    modules = {"embeddings.LayerNorm": "layernorm_embedding"} | {
        f"encoder.layer.{n}.{theirs}": f"layers_{n}.{ours}"
        for n in range(layers)
        for theirs, ours in _MODULES.items()
    }
    found = {
        f"encoder.{ours}.{kind}": published[f"roberta.{theirs}.{kind}"]
        for theirs, ours in modules.items()
        for kind in ("weight", "bias")
    } | {"shared.weight": table("word")}
    found = {
        k: x.astype(compute_dtype(), copy=False) if x.ndim == 2 else x for k, x in found.items()
    }
    found["encoder.embed_positions.weight"] = table("position") + table("token_type")
    return traverse_util.unflatten_dict(found, sep=".")
