"""The base cross-aligned model and its update, as PyTorch would have them."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.torch_autoencoder import autocast, gru, parameter
from jaxstyle.nn.batches import ROW_LENGTH, SHARD_ROWS, Sampler
from jaxstyle.nn.losses import Params
from jaxstyle.recipes.cross_aligned import Settings
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.text.vocabulary import END


class Discriminator(nn.Module):
    def __init__(self, params: Params):
        super().__init__()
        self.convolutions = nn.ModuleList()
        for width, own in enumerate(params["TextCNN_0"].values(), 1):
            kernel = np.asarray(own["kernel"]).reshape(width, -1, len(own["bias"]))[::-1].T
            convolution = nn.Conv1d(kernel.shape[1], len(kernel), width, padding=width - 1)
            convolution.weight, convolution.bias = parameter(kernel.copy()), parameter(own["bias"])
            self.convolutions.append(convolution)
        self.kernel, self.bias = (parameter(params["Dense_0"][name]) for name in ("kernel", "bias"))

    def forward(self, states_TxBxH: Tensor, kept_BxF: Tensor) -> Tensor:
        """The first state is the initial one, at which no window ends."""
        x = states_TxBxH.permute(1, 2, 0).contiguous()
        pooled = [each(x)[..., 1 : x.shape[-1]].max(-1).values for each in self.convolutions]
        return (functional.leaky_relu(torch.cat(pooled, -1)) * kept_BxF) @ self.kernel + self.bias


class CrossAligned(nn.Module):
    """Takes sentences of one length, the first half in one style and the second in the other."""

    def __init__(self, params: Params, settings: Settings):
        super().__init__()
        self.settings = settings
        self.vectors, self.sources, self.targets = (
            parameter(params[name]) for name in ("vectors", "sources", "targets")
        )
        self.encoder, self.generator = gru(params["encoder"]), gru(params["generators_0"])
        self.rows, self.bias = (parameter(params["readouts_0"][name]) for name in ("rows", "bias"))
        self.judges = nn.ModuleList(Discriminator(params[f"discriminators_{n}"]) for n in range(2))

    def noise(self, steps: int, rows: int, width: int) -> Tensor:
        """Gumbel noise from one line for each row, as in `jaxstyle.nn.noise`."""
        line = -torch.empty(rows, width + steps - 1).exponential_().log()
        return line.unfold(1, width, 1).transpose(0, 1)

    def kept(self, steps: int, rows: int, width: int) -> Tensor:
        line = functional.dropout(torch.ones(rows, width + steps - 1), self.settings.dropout)
        return line.unfold(1, width, 1).transpose(0, 1)

    def roll_out(
        self, h: Tensor, steps: int, vectors: Tensor, rows: Tensor, bias: Tensor
    ) -> Tensor:
        offsets = bias + self.noise(steps, len(h), len(rows))
        inputs, outputs = (self.kept(steps, len(h), each.shape[1]) for each in (vectors, h))
        weights, states, x = self.generator.all_weights[0], [h], self.vectors[END]
        for t in range(steps):
            h = torch.gru_cell(x * inputs[t], h, *weights)
            states.append(h)
            if t + 1 < steps:
                logits = torch.addmm(offsets[t], h * outputs[t], rows.T)
                shares = functional.softmax(logits / self.settings.temperature, -1)
                if shares.requires_grad:
                    shares.register_hook(lambda gradient: gradient * self.settings.feedback)
                x = shares @ vectors
        return torch.stack(states)

    def forward(
        self, tokens_TxB: Tensor, ids_C: Tensor, log_chance_C: Tensor, local: Tensor
    ) -> dict:
        steps, count = tokens_TxB.shape
        styles, size = torch.arange(count) // (count // 2), self.sources.shape[1]

        def run(cell: nn.GRU, tokens: Tensor, h: Tensor) -> Tensor:
            x = functional.embedding(tokens, self.vectors)
            return cell(x * self.kept(*x.shape), h[None])[0]

        first = functional.pad(self.sources[styles], (0, self.encoder.hidden_size - size))
        z = run(self.encoder, tokens_TxB.flip(0), first)[-1, :, size:]
        own, other = (torch.cat([self.targets[each], z], -1) for each in (styles, 1 - styles))
        taught = run(self.generator, functional.pad(tokens_TxB[:-1], (0, 0, 1, 0), value=END), own)
        rows, vectors = (functional.embedding(ids_C, each) for each in (self.rows, self.vectors))
        bias = self.bias[ids_C] - log_chance_C
        logits = functional.linear(taught * self.kept(*taught.shape), rows, bias).flatten(0, 1)
        summed = functional.cross_entropy(logits, local.flatten(), reduction="sum")
        terms = {"reconstruction": summed / count}
        real = torch.cat([own[None], taught]).detach().chunk(2, 1)
        fake = self.roll_out(other, steps, vectors, rows, bias).chunk(2, 1)[::-1]
        for n, judge in enumerate(self.judges):
            kept = self.kept(2, count // 2, len(judge.kernel))
            verdict = judge(fake[n], kept[1])  # One pass serves both sides; see `gradients`.
            terms[f"discriminator {n}"] = (
                functional.softplus(-judge(real[n], kept[0])).mean()
                + functional.softplus(verdict).mean()
            )
            terms[f"adversarial {n}"] = functional.softplus(-verdict).mean()
        return terms

    def sides(self) -> tuple[list[nn.Parameter], list[nn.Parameter]]:
        judges = list(self.judges.parameters())
        return judges, [each for each in self.parameters() if each not in set(judges)]

    def gradients(self, terms: dict[str, Tensor]) -> None:
        """Leaves each side's gradient on its own weights. The gate is taken to be open."""
        judges, writer = self.sides()
        both = [
            terms[f"{name} 0"] + terms[f"{name} 1"] for name in ("discriminator", "adversarial")
        ]
        both[0].backward(inputs=judges, retain_graph=True)
        (terms["reconstruction"] + self.settings.adversarial_weight * both[1]).backward(
            inputs=writer
        )


def updates(model: CrossAligned, data: WordCorpus, precision: str) -> Iterator[int]:
    """Makes one update at a time, on as many tokens as ours with no padding; yields that count."""
    settings, rng = model.settings, np.random.default_rng(0)
    optimizer = torch.optim.Adam(
        model.parameters(), settings.learning_rate, (0.5, 0.999), fused=True
    )
    words = len(data.vocabulary)
    sampler = Sampler(np.bincount(data.train.ids, minlength=words))
    lengths, labels = data.train.lengths, data.corpus.train.labels_NxA[:, 0]
    pools = {
        length: [np.flatnonzero((lengths == length) & (labels == style)) for style in range(2)]
        for length in np.unique(lengths)
    }
    usable = [length for length, own in pools.items() if min(map(len, own))]
    shares = np.array([length * sum(map(len, pools[length])) for length in usable])
    while True:
        length = rng.choice(usable, p=shares / shares.sum())
        half = settings.rows * ROW_LENGTH // length // 2
        tokens = data.train.padded(np.concatenate([rng.choice(own, half) for own in pools[length]]))
        tokens = tokens[:, :length].T
        drawn: tuple = (np.arange(words), np.zeros(words, np.float32), tokens)
        if settings.sampled_softmax:
            sample = sampler(np.resize(tokens, (SHARD_ROWS, ROW_LENGTH)), rng)
            local = sample.targets_BxT.ravel()[: tokens.size]
            drawn = (sample.ids_SxC[0], sample.log_chance_SxC[0], local)
        ids, log_chance, targets = map(torch.as_tensor, drawn)
        with autocast(precision):
            terms = model(torch.as_tensor(tokens).long(), ids, log_chance, targets.long())
        optimizer.zero_grad()
        model.gradients(terms)
        for side in model.sides():
            torch.nn.utils.clip_grad_norm_(side, 30.0, foreach=True)
        optimizer.step()
        terms["reconstruction"].item()  # Waits for an accelerator.
        yield tokens.size
