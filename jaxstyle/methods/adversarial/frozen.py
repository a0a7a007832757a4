"""Sentence encoders that are not trained for transfer: ELMo, and a stand-in for it.

A sentence's vector is the min, mean and max of its token vectors (Jafaritazehjani et al., 4.2).
"""

import dataclasses
import functools
import os
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from jaxstyle.methods.adversarial import bidirectional, elmo, elmo_files
from jaxstyle.nn import packed
from jaxstyle.nn.batches import Batch, Encoded, by_sentence, in_order
from jaxstyle.nn.losses import Params
from jaxstyle.runtime import bundle, devices
from jaxstyle.text.vocabulary import END, PAD, Vocabulary

Module = elmo.Elmo | bidirectional.Bidirectional


@dataclasses.dataclass(frozen=True, eq=False)
class Frozen:
    """A pretrained language model with its weights, as an encoder of sentences."""

    module: Module
    params: Params

    @property
    def kind(self) -> str:
        return "elmo" if isinstance(self.module, elmo.Elmo) else "bidirectional"

    @property
    def name(self) -> str:
        """What tables call it."""
        return "ELMo" if self.kind == "elmo" else "ELMo stand-in"

    @property
    def size(self) -> int:
        """Of a sentence's vector: three poolings of two directions."""
        return 3 * 2 * self.module.architecture.size

    @devices.per_device
    def _on_device(self) -> Params:
        return jax.device_put({"params": self.params})

    def encode(self, data: Encoded) -> np.ndarray:
        """The min, mean and max over each sentence's words, [N, size]; zeros if it has none."""
        if not len(data):
            return np.zeros((0, self.size), np.float32)
        results = ((b, _encode(self.module, self._on_device, b)) for b in in_order(data))
        return by_sentence(results, len(data))

    def stored(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Settings for JSON and nested arrays, from which `restored` needs no other file."""
        settings = {"kind": self.kind, "architecture": dataclasses.asdict(self.module.architecture)}
        return settings, bundle.narrowed(self.params)


def restored(settings: dict[str, Any], arrays: dict[str, Any], vocabulary: Vocabulary) -> Frozen:
    """The encoder that `Frozen.stored` described."""
    module, architecture = {
        "elmo": (elmo.Elmo, elmo.Architecture),
        "bidirectional": (bidirectional.Bidirectional, bidirectional.Architecture),
    }[settings["kind"]]
    bundle.require_rows(arrays["vectors"], len(vocabulary))
    params = bundle.widened(arrays)
    return Frozen(module(architecture(**settings["architecture"]), len(vocabulary)), params)


def read_elmo(folder: os.PathLike[str] | str, vocabulary: Vocabulary) -> Frozen:
    """ELMo for the words of a vocabulary, from a folder with its *options.json and *.hdf5."""
    pretrained = elmo_files.read(folder)
    words = list(vocabulary.words)
    words[elmo.START], words[END] = elmo.START_WORD, elmo.END_WORD
    vectors = elmo.word_vectors(pretrained.encoder, pretrained.encoder_params, words)
    module = elmo.Elmo(pretrained.architecture, len(vocabulary))
    return Frozen(module, {"vectors": vectors, **pretrained.directions})


@functools.partial(jax.jit, static_argnums=0)
def _encode(module: Module, variables: Params, batch: Batch) -> Array:
    tokens, (rows, slots) = batch.tokens_BxT.T, batch.index_BxK.shape
    x_NxD = module.bind(variables).token_vectors(batch).reshape(tokens.size, -1)
    marks = (tokens == PAD) | (tokens == END)
    index_N = jnp.where(marks, rows * slots, packed.sentence_index(tokens)).ravel()
    least, total, most = (
        pool(x_NxD, index_N, rows * slots).reshape(rows, slots, -1)
        for pool in (jax.ops.segment_min, jax.ops.segment_sum, jax.ops.segment_max)
    )
    words_BxKx1 = (batch.ends_BxK - batch.starts_BxK)[..., None]
    pooled = jnp.concatenate([least, total / jnp.maximum(words_BxKx1, 1), most], axis=-1)
    return jnp.where(words_BxKx1 > 0, pooled, 0.0)
