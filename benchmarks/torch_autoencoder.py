"""The GRU autoencoder of `jaxstyle.methods.ns.autoencoder`, as one would write it in PyTorch."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from jaxstyle.nn.batches import ROW_LENGTH, SHARD_ROWS, Encoded, Sampler
from jaxstyle.nn.codec import EXTRA_TOKENS
from jaxstyle.nn.losses import Params
from jaxstyle.style import Map
from jaxstyle.text.sentences import MAX_TOKENS
from jaxstyle.text.vocabulary import END, PAD

_IGNORED = -100  # `cross_entropy` skips this target.


class Batch(NamedTuple):
    """Sentences of about one length, time-major, each ending in END."""

    tokens_TxB: Tensor
    lengths_B: Tensor

    @classmethod
    def of(cls, data: Encoded, which: np.ndarray) -> "Batch":
        lengths = data.lengths[which]
        tokens = data.padded(which)[:, : lengths.max()].T
        return cls(torch.tensor(tokens, dtype=torch.long).contiguous(), torch.tensor(lengths))


def by_length(data: Encoded, size: int) -> Iterator[tuple[np.ndarray, Batch]]:
    """Every sentence once, in batches of `size` sentences, with their indices."""
    order = np.argsort(data.lengths, kind="stable")
    for start in range(0, len(order), size):
        which = order[start : start + size]
        yield which, Batch.of(data, which)


def autocast(precision: str) -> torch.autocast:
    return torch.autocast(torch.get_default_device().type, torch.bfloat16, precision == "bfloat16")


def parameter(values: Any) -> nn.Parameter:
    return nn.Parameter(torch.tensor(np.asarray(values), dtype=torch.float32).contiguous())


def gru(params: Params) -> nn.GRU:
    def joined(prefix: str) -> np.ndarray:
        return np.concatenate([np.asarray(params[f"{prefix}_{gate}"]).T for gate in "rzn"])

    cell = nn.GRU(*params["input_r"].shape)
    cell.weight_ih_l0 = parameter(joined("input"))
    cell.weight_hh_l0 = parameter(joined("hidden"))
    cell.bias_ih_l0 = parameter(joined("bias"))
    cell.bias_hh_l0 = parameter(np.pad(params["hidden_bias"], (2 * cell.hidden_size, 0)))
    cell.flatten_parameters()  # As cuDNN wants them.
    return cell


class Autoencoder(nn.Module):
    """Starts from the parameters of a Flax GRU autoencoder, and computes what it computes."""

    def __init__(self, params: Params, backwards: bool):
        super().__init__()
        self.backwards = backwards
        self.embedding = nn.Embedding.from_pretrained(parameter(params["vectors"]), freeze=True)
        self.encoder, self.decoder = gru(params["encoders_0"]), gru(params["decoder"])
        self.rows = parameter(params["readout"]["rows"])
        self.bias = parameter(params["readout"]["bias"])
        heads = sorted(name for name in params if name.startswith("heads_"))
        self.heads = nn.ParameterList(parameter(params[name]["kernel"]) for name in heads)

    def encode(self, batch: Batch) -> Tensor:
        tokens, last = batch.tokens_TxB, batch.lengths_B - 1
        if self.backwards:
            tokens = tokens.gather(0, (last - torch.arange(len(tokens))[:, None]).clamp(min=0))
        states, _ = self.encoder(self.embedding(tokens))
        return states[last, torch.arange(len(last))]

    def reconstruction_loss(
        self, batch: Batch, z_BxD: Tensor, sampler: Sampler | None = None, seed: int = 0
    ) -> Tensor:
        """Mean token cross-entropy under teacher forcing; with a sampler, among its candidates."""
        tokens = batch.tokens_TxB
        inputs = functional.pad(tokens[:-1], (0, 0, 1, 0), value=END)
        states, _ = self.decoder(self.embedding(inputs), z_BxD[None])
        if sampler is None:
            logits = functional.linear(states, self.rows, self.bias)
            return functional.cross_entropy(
                logits.flatten(0, 1), tokens.flatten(), ignore_index=PAD
            )
        # As in the packed rows of the JAX model, a shard is a run of whole sentences.
        places = torch.arange(tokens.numel()).view_as(tokens).T[tokens.T != PAD]
        count = len(places)
        shards = max(1, round(count / (SHARD_ROWS * ROW_LENGTH)))
        places = functional.pad(places, (0, -count % (shards * SHARD_ROWS)))
        targets = tokens.flatten()[places].view(shards * SHARD_ROWS, -1).cpu().numpy()
        drawn = sampler(targets, np.random.default_rng(seed))
        ids_SxC, local = torch.as_tensor(drawn.ids_SxC), torch.as_tensor(drawn.targets_BxT)
        local = local.flatten().long()
        local[count:] = _IGNORED
        logits = torch.baddbmm(
            (self.bias[ids_SxC] - torch.as_tensor(drawn.log_chance_SxC))[:, None],
            states.flatten(0, 1).index_select(0, places).view(shards, -1, states.shape[-1]),
            functional.embedding(ids_SxC, self.rows).mT,
        )
        return functional.cross_entropy(logits.flatten(0, 1), local)

    def classifier_loss(self, z_BxD: Tensor, labels_BxA: Tensor) -> Tensor:
        """The quadratic classifiers' cross-entropy on labelled sentences, summed over heads."""
        total, size = torch.zeros(()), z_BxD.shape[1]
        for kernel, labels in zip(self.heads, labels_BxA.T, strict=False):
            forms = (z_BxD @ kernel).view(len(z_BxD), -1, size)
            logits = functional.pad((forms * z_BxD[:, None]).sum(-1) / size**0.5, (1, 0))
            summed = functional.cross_entropy(logits, labels, ignore_index=-1, reduction="sum")
            total = total + summed / (labels >= 0).sum().clamp(min=1)
        return total

    def greedy(self, z_BxD: Tensor, limits_B: Tensor) -> Tensor:
        """Decodes [B, ROW_LENGTH] tokens. A sentence leaves the batch as soon as it ends."""
        output = torch.full((len(z_BxD), ROW_LENGTH), END)
        live, token, state = torch.arange(len(z_BxD)), torch.full((len(z_BxD),), END), z_BxD
        for place in range(MAX_TOKENS):
            state = self.decoder(self.embedding(token)[None], state[None])[1][0]
            token = _argmax(functional.linear(state, self.rows, self.bias))
            output[live, place] = token
            going = (token != END) & (limits_B[live] > place + 1)
            if not going.all():
                live, token, state = live[going], token[going], state[going]
            if not len(live):
                break
        return output


def _argmax(logits_BxV: Tensor) -> Tensor:
    """On a CPU NumPy's is vectorised; PyTorch's would take longer than the product before it."""
    if not logits_BxV.is_cpu:
        return logits_BxV.argmax(-1)
    return torch.from_numpy(logits_BxV.float().numpy().argmax(-1))


@torch.no_grad()  # Unlike `inference_mode`, this lets autocast keep its rounded weights.
def transfer(
    model: Autoencoder, data: Encoded, style_map: Map, precision: str, batch_size: int
) -> np.ndarray:
    """Encodes, maps and greedily decodes every sentence."""
    source, matrix, target = (
        torch.tensor(part, dtype=torch.float32)
        for part in (style_map.source_mean, style_map.matrix, style_map.target_mean)
    )
    output = np.empty((len(data), ROW_LENGTH), np.int32)
    with autocast(precision):
        for which, batch in by_length(data, batch_size):
            z_BxD = model.encode(batch)
            with autocast("float32"):
                z_BxD = torch.addmm(target, z_BxD - source, matrix)
            output[which] = model.greedy(z_BxD, batch.lengths_B - 1 + EXTRA_TOKENS).cpu().numpy()
    return output


@torch.no_grad()
def cross_entropy(model: Autoencoder, data: Encoded) -> float:
    """Nats a token with the full softmax, in float32."""
    total = 0.0
    for _, batch in by_length(data, 64):
        loss = model.reconstruction_loss(batch, model.encode(batch))
        total += loss.item() * batch.lengths_B.sum().item()
    return total / len(data.ids)
