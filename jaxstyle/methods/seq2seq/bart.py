"""BART (Lewis et al., 2020), frozen, with low-rank adapters (Hu et al., 2022).

The pretrained weights are the variable collection "base", under the names that they are published
with. The adapters are the "params", and at rank 0 there are none.
"""

import dataclasses
import functools
from collections.abc import Callable

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from jaxstyle.methods.seq2seq import kernels
from jaxstyle.nn.losses import Params

BEGIN, PAD, END, UNKNOWN = range(4)  # The decoder starts from END.
_POSITION_OFFSET = 2
_ADAPTER_SCALE = 2.0
Look = Callable[[Array], Array]  # From queries [..., heads, size] to what they find.


@dataclasses.dataclass(frozen=True)
class Architecture:
    """What the shapes of a BART's weights do not tell."""

    heads: int
    encoder_layers: int
    decoder_layers: int
    embedding_scale: float = 1.0


def merged(base: Params, adapters: Params) -> Params:
    """The weights with their adapters added in, for modules of rank 0."""
    if "up" in adapters:
        return base | {"weight": _merge(base["weight"], adapters["down"], adapters["up"])}
    return base | {name: merged(base[name], each) for name, each in adapters.items()}


@jax.jit
def _merge(weight_OxI: Array, down_RxI: Array, up_RxO: Array) -> Array:
    return (weight_OxI + _ADAPTER_SCALE * up_RxO.T @ down_RxI).astype(weight_OxI.dtype)


class Linear(nn.Module):
    rank: int

    @nn.compact
    def __call__(self, x: Array) -> Array:
        weight_OxI: Array = self.get_variable("base", "weight")
        x_NxI = x.reshape(-1, x.shape[-1])
        y_NxO = kernels.frozen(x_NxI, weight_OxI) + self.get_variable("base", "bias")
        if self.rank:
            outputs, inputs = weight_OxI.shape
            down = self.param("down", nn.initializers.normal(inputs**-0.5), (self.rank, inputs))
            up = self.param("up", nn.initializers.zeros, (self.rank, outputs))
            y_NxO += kernels.low_rank(x_NxI, down, _ADAPTER_SCALE * up)
        return y_NxO.reshape(*x.shape[:-1], -1)


class Norm(nn.Module):
    def __call__(self, x: Array) -> Array:
        x = kernels.standardised(x)
        return x * self.get_variable("base", "weight") + self.get_variable("base", "bias")


class Attention(nn.Module):
    heads: int
    rank: int

    def setup(self) -> None:
        self.q_proj, self.k_proj, self.v_proj, self.out_proj = (Linear(self.rank) for _ in range(4))

    def keys_and_values(self, x: Array) -> tuple[Array, Array]:
        shape = (*x.shape[:-1], self.heads, -1)
        return self.k_proj(x).reshape(shape), self.v_proj(x).reshape(shape)

    def __call__(self, x: Array, look: Look) -> Array:
        found = look(self.q_proj(x).reshape(*x.shape[:-1], self.heads, -1))
        return self.out_proj(found.reshape(x.shape))


def looking(attention: Attention, at: Array, mask_BxQxK: Array) -> Look:
    keys, values = attention.keys_and_values(at)
    return functools.partial(kernels.attend, keys=keys, values=values, mask_BxQxK=mask_BxQxK)


class Layer(nn.Module):
    """A layer of the encoder or, when it is given a look at the encoder's states, the decoder."""

    heads: int
    rank: int = 0

    def setup(self) -> None:
        self.self_attn, self.encoder_attn = (Attention(self.heads, self.rank) for _ in range(2))
        self.self_attn_layer_norm, self.encoder_attn_layer_norm = Norm(), Norm()
        self.fc1, self.fc2, self.final_layer_norm = Linear(self.rank), Linear(self.rank), Norm()

    def __call__(self, x: Array, own: Look, source: Look | None = None) -> Array:
        x = self.self_attn_layer_norm(x + self.self_attn(x, own))
        if source is not None:
            x = self.encoder_attn_layer_norm(x + self.encoder_attn(x, source))
        return self.final_layer_norm(x + self.fc2(kernels.gelu(self.fc1(x))))


class Stack(nn.Module):
    """The encoder or the decoder."""

    heads: int
    depth: int
    rank: int

    def setup(self) -> None:
        self.layernorm_embedding = Norm()
        self.layers = [Layer(self.heads, self.rank) for _ in range(self.depth)]

    def start(self, x: Array, positions: Array) -> Array:
        table: Array = self.get_variable("base", "embed_positions")["weight"]
        return self.layernorm_embedding(x + table[positions + _POSITION_OFFSET])

    def __call__(
        self,
        x_BxTxD: Array,
        mask_BxTxT: Array,
        memory_BxSxD: Array | None = None,
        mask_BxTxS: Array | None = None,
    ) -> Array:
        for layer in self.layers:
            source = None
            if memory_BxSxD is not None and mask_BxTxS is not None:
                source = looking(layer.encoder_attn, memory_BxSxD, mask_BxTxS)
            x_BxTxD = layer(x_BxTxD, looking(layer.self_attn, x_BxTxD, mask_BxTxT), source)
        return x_BxTxD


class Bart(nn.Module):
    architecture: Architecture
    rank: int = 0

    def setup(self) -> None:
        shape = self.architecture
        self.encoder = Stack(shape.heads, shape.encoder_layers, self.rank)
        self.decoder = Stack(shape.heads, shape.decoder_layers, self.rank)

    @property
    def table_VxD(self) -> Array:
        return self.get_variable("base", "shared")["weight"]

    def embed(self, tokens: Array) -> Array:
        return (
            kernels.from_bits(kernels.as_bits(self.table_VxD)[tokens])
            * self.architecture.embedding_scale
        )

    def logits(self, x: Array) -> Array:
        flat = kernels.frozen(x.reshape(-1, x.shape[-1]), self.table_VxD)
        if self.has_variable("base", "final_logits_bias"):
            flat += self.get_variable("base", "final_logits_bias")
        return flat.reshape(*x.shape[:-1], -1)

    def __call__(self, source_BxS: Array, inputs_BxT: Array) -> Array:
        """The logits of each next token, as BART was pretrained: one padded sentence a row."""
        places_S, places_T = jnp.arange(source_BxS.shape[1]), jnp.arange(inputs_BxT.shape[1])
        words_Bx1xS = (source_BxS != PAD)[:, None]
        memory = self.encoder(self.encoder.start(self.embed(source_BxS), places_S), words_Bx1xS)
        x, earlier = self.embed(inputs_BxT), (places_T[:, None] >= places_T)[None]
        return self.logits(
            self.decoder(self.decoder.start(x, places_T), earlier, memory, words_Bx1xS)
        )
