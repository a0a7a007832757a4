"""The random BART's encoder, in the files of a RoBERTa."""

import json
import shutil

import numpy as np
from safetensors.numpy import load_file, save_file

from jaxstyle.evaluation.joint import encoder


def write(folder, bart_folder):
    bart = load_file(bart_folder / "model.safetensors")
    names = {"embeddings.LayerNorm": "encoder.layernorm_embedding"} | {
        f"encoder.layer.0.{theirs}": f"encoder.layers.0.{ours}"
        for theirs, ours in encoder._MODULES.items()
    }
    weights = {
        f"roberta.{theirs}.{kind}": bart[f"{ours}.{kind}"]
        for theirs, ours in names.items()
        for kind in ("weight", "bias")
    }
    tables = {
        "word": bart["shared.weight"],
        "position": bart["encoder.embed_positions.weight"],
        "token_type": np.zeros_like(bart["shared.weight"][:1]),
    }
    weights |= {f"roberta.embeddings.{name}_embeddings.weight": x for name, x in tables.items()}
    save_file(weights, folder / "model.safetensors")
    (folder / "config.json").write_text(
        json.dumps({"num_attention_heads": 2, "num_hidden_layers": 1})
    )
    shutil.copy(bart_folder / "tokenizer.json", folder)
    return folder
