"""A random BART in the hub's files, and pairs of the generated grammar to adapt it on."""

import functools
import json
import random
from unittest import mock

import numpy as np
import tokenizers
from safetensors.numpy import save_file

import jaxstyle
from jaxstyle.methods.seq2seq import prose
from jaxstyle.recipes import adapter, seq2seq
from jaxstyle.text import datasets
from jaxstyle.text.corpus import CorpusBuilder
from tests import grammar

SIZE, HIDDEN = 32, 64
SETTINGS = functools.partial(adapter.Settings, rank=8, epochs=3.0, rows=8, learning_rate=1e-2)


def write(folder, seed=0, **config):
    rng, sentences = np.random.default_rng(seed), random.Random(0)
    styles = [(mood, tense) for mood in ("negative", "positive") for tense in ("past", "present")]
    texts = [prose.of_text(grammar.sentence(sentences, *each)) for each in styles * 200]
    tokenizer = tokenizers.ByteLevelBPETokenizer()
    marks = ["<s>", "<pad>", "</s>", "<unk>"]
    tokenizer.train_from_iterator([f" {text}" for text in texts], 700, 1, False, marks)

    def normal(*shape, scale=None):
        return rng.normal(0, scale or 0.5 * shape[-1] ** -0.5, shape).astype(np.float32)

    def linear(name, outputs=SIZE, inputs=SIZE):
        return {f"{name}.weight": normal(outputs, inputs), f"{name}.bias": normal(outputs)}

    def norm(name):
        return {f"{name}.weight": 1 + normal(SIZE), f"{name}.bias": normal(SIZE)}

    weights = {"shared.weight": normal(tokenizer.get_vocab_size(), SIZE, scale=0.5)}
    for side, attentions in {"encoder": ["self"], "decoder": ["self", "encoder"]}.items():
        weights[f"{side}.embed_positions.weight"] = normal(258, SIZE, scale=0.1)
        weights |= norm(f"{side}.layernorm_embedding") | norm(f"{side}.layers.0.final_layer_norm")
        weights |= linear(f"{side}.layers.0.fc1", HIDDEN)
        weights |= linear(f"{side}.layers.0.fc2", SIZE, HIDDEN)
        for name in (f"{side}.layers.0.{kind}_attn" for kind in attentions):
            weights |= norm(f"{name}_layer_norm")
            for part in ("q", "k", "v", "out"):
                weights |= linear(f"{name}.{part}_proj")
    shape = {"attention_heads": 2, "layers": 1, "ffn_dim": HIDDEN}
    config = {
        **{f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in shape.items()},
        **{"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2, "d_model": SIZE},
        **{"model_type": "bart", "activation_function": "gelu", "max_position_embeddings": 256},
        "vocab_size": tokenizer.get_vocab_size(),
        **config,
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config))
    tokenizer.save(str(folder / "tokenizer.json"))
    save_file(weights, folder / "model.safetensors")
    return folder


def pairs(attribute, count):
    """The same sentences in each style of an attribute."""

    def sentence(seed, style):
        styles = {
            name: random.Random(f"{seed}{name}").choice(own)
            for name, own in grammar.ATTRIBUTES.items()
        }
        return grammar.sentence(random.Random(seed), *(styles | {attribute: style}).values())

    def text(n, style):
        """One in three has several clauses."""
        first = [sentence(f"{n}-{k}", style)[:-2] for k in range(n % 4 if n % 3 == 0 else 0)]
        return (" and ", " , ")[n // 12 % 2].join([*first, sentence(n, style)])

    return {
        style: [text(n, style) for n in range(count)] for style in grammar.ATTRIBUTES[attribute]
    }


def trained(base, out):
    """One adapter for both attributes and all four directions."""
    builder = CorpusBuilder()
    for attribute in grammar.ATTRIBUTES:
        datasets.add_pairs(builder, pairs(attribute, 900), attribute, both_ways=True)
    with (
        mock.patch.object(adapter, "Settings", SETTINGS),
        mock.patch.object(seq2seq, "_DISTILLING_SECONDS", 1e9),
    ):
        return jaxstyle.train(builder.build(), out, base=base, methods=["seq2seq"])
