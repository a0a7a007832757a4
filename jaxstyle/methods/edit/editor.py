"""A trained editor: the network, the corpus's statistics, and the score that a search climbs."""

import dataclasses
import functools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import jax
import numpy as np

from jaxstyle.methods import meaning
from jaxstyle.methods.edit import (
    direction,
    evidence,
    fitting,
    judging,
    leaning,
    network,
    proposing,
    weights,
)
from jaxstyle.methods.edit.direction import Aim
from jaxstyle.methods.edit.infiller import Architecture, Gaps, Infiller
from jaxstyle.methods.edit.phrases import EMPTY, LONGEST, Phrases
from jaxstyle.methods.edit.reader import Held, Reader, parts
from jaxstyle.methods.edit.search import Effort, search
from jaxstyle.methods.interface import (
    BACKGROUND,
    Evidence,
    Move,
    Options,
    Outcome,
    Profile,
    Sentence,
)
from jaxstyle.methods.word_evidence import Seen
from jaxstyle.methods.words import Ids, Read, WordMethod, Words, by_words
from jaxstyle.nn import shapes
from jaxstyle.nn.batches import Encoded
from jaxstyle.nn.heads import split_heads
from jaxstyle.nn.losses import Params
from jaxstyle.runtime import bundle, devices
from jaxstyle.text.tokens import words as words_of
from jaxstyle.text.vocabulary import END, PAD


@dataclasses.dataclass(frozen=True, eq=False)
class Editor(WordMethod):
    """Rewrites sentences by editing them.

    Attributes:
        heads: The styles of each attribute that the network was trained on.
        counts: How often each phrase occurs in each style, and in the whole corpus.
        likeness_PxE: Unit vectors; phrases that could stand for one another are close.
        overrides: Replaces some `Weights`, for experiments. It is not stored.
        reader: Only in the copy that makes one call's rewrites, whose passes share its memory.
        profiles: Those of the added styles, in the same copy.
    """

    options = frozenset(["strength"])
    free_versions = 8

    phrases: Phrases
    module: Infiller
    params: Params
    heads: tuple[tuple[str, ...], ...]
    counts: Mapping[str, np.ndarray]
    likeness_PxE: np.ndarray
    overrides: Mapping[str, float] = dataclasses.field(default_factory=dict)
    effort: Effort = Effort()  # noqa: RUF009 - immutable
    reader: Reader | None = None
    profiles: Mapping[str, Profile] = dataclasses.field(default_factory=dict)

    @devices.per_device
    def _network(self) -> tuple[Infiller, Params, Any]:
        params = jax.device_put(self.params)
        return self.module, params, network.prepare(self.module, params)

    @devices.per_device
    def _kept(self) -> dict[tuple, Any]:
        return {}

    def _once(self, build: Callable[..., Any], *arguments: Any) -> Any:
        if (key := (build.__name__, *arguments)) not in self._kept:
            self._kept[key] = build(*arguments)
        return self._kept[key]

    def _reader(self, tokens: int) -> Reader:
        module, params, tables = self._network
        return Reader(module, params, tables, tokens)

    def _map(self, work: Callable[..., Any], data: Encoded, *columns: np.ndarray) -> Any:
        return (self.reader or self._reader(len(data.ids))).map(work, data, *columns)

    def rewrite(
        self, sentences: Sequence[Sentence], moves: Sequence[Move], options: Options
    ) -> list[Outcome]:
        """As many sentences at a time as the reader can remember, with all of their rewrites."""
        lengths_N = np.array([len(each.tokens) + 1 for each in sentences])
        reader = self._reader(lengths_N.sum())
        own, outcomes = dataclasses.replace(self, reader=reader, profiles=options.profiles), []
        for rows in parts(lengths_N, reader.sizes.tokens):
            reader.forget()
            outcomes += WordMethod.rewrite(own, sentences[rows], moves, options)
        return outcomes

    def _log_lifts(self, styles: tuple[str, ...]) -> np.ndarray:
        """Each phrase's log lift in each style, [S, P]."""
        trained = any(styles[0] in head for head in self.heads)
        rows = None if trained else self.params["readout"]["rows"]
        rates = {s: leaning.log_lifts(self.counts, s, rows) for s in styles if s != BACKGROUND}
        rates[BACKGROUND] = leaning.opposite(next(iter(rates.values())))
        return np.stack([rates[name] for name in styles])

    @property
    def known_styles(self) -> Iterable[str]:
        return self.counts

    def features(self, data: Encoded) -> np.ndarray:
        """The log-probabilities of the styles of each attribute that the network was trained on."""
        return self._map(Held.classified, data)

    def _trained(self, read: Read) -> list[np.ndarray]:
        return split_heads(read.features_NxF, self.module.style_counts)

    def log_chances(self, read: Read, styles: tuple[str, ...]) -> np.ndarray:
        """By the network's classifier or, for styles that it never saw, by their words."""
        if styles in self.heads:
            return self._trained(read)[self.heads.index(styles)]
        return by_words(self._once(self._log_lifts, styles), read.data)

    def _lean(self, source: str, target: str) -> np.ndarray:
        return np.diff(self._once(self._log_lifts, (source, target)), axis=0)[0]

    def _tilt(self, source: str, target: str) -> np.ndarray:
        """What each phrase's log-probability gains in a target that the network never saw."""
        trained = any(target in styles for styles in self.heads)
        return np.zeros(len(self.phrases)) if trained else self._lean(source, target)

    def _labels(self, read: Read, source: str, target: str) -> np.ndarray:
        """Each sentence's style in every trained attribute, before and after: [N, 2, A]."""
        source, target = meaning.implied(self.profiles, source, target) or (source, target)
        head = next((n for n, styles in enumerate(self.heads) if target in styles), None)
        labels_Nx2xA = np.zeros((len(read.data), 2, len(self.heads)), np.int32)
        if head is None or len(self.heads) > 1:  # Other attributes stay as they are.
            labels_Nx2xA[:] = np.stack([each.argmax(1) for each in self._trained(read)], 1)[:, None]
        if head is not None:
            labels_Nx2xA[:, :, head] = [self.heads[head].index(name) for name in (source, target)]
        return labels_Nx2xA

    def _fits(self, read: Read, source: str, target: str) -> np.ndarray:
        fits_NxTx2x2 = self._map(fitting.fits, read.data, self._labels(read, source, target))
        fits_NxTx2x2[..., 1] += self._tilt(source, target)[read.tokens_NxT, None]
        return fits_NxTx2x2

    def leans(self, read: Read, styles: tuple[str, ...], source: str, target: str) -> np.ndarray:
        return evidence.leans(self._fits(read, source, target))

    def evidence(self, old: Seen, new: Seen, source: str, target: str) -> list[Evidence]:
        counts = self.counts[BACKGROUND]
        words = evidence.Lexicon(self.likeness_PxE, -np.log((counts + 1) / counts[EMPTY]))
        before, after = (self._fits(each.read, source, target) for each in (old, new))
        return evidence.of_rewrites(old, new, before, after, words)

    def _aim(self, source: str, target: str, strength: float) -> Aim:
        counts, lean = self.counts[BACKGROUND], self._lean(source, target)
        w = weights.choose(self.phrases, self.likeness_PxE, counts, lean)._replace(**self.overrides)
        scaled = ("style", "stale", "out_of_place", "margin")
        w = w._replace(**{name: getattr(w, name) * strength for name in scaled})
        w = w._replace(threshold=w.threshold - math.log(strength))
        tilt = self._tilt(source, target)
        readout = self.params["readout"]
        tables = direction.build(self.phrases, readout, self.likeness_PxE, counts, lean, tilt, w)
        return Aim(tables, w, jax.device_put((tables, w)))

    def scores(self, texts: Sequence[str], source: str, target: str) -> np.ndarray:
        """What the search would make of any rewrites: `judging.judge`'s three figures, [N, 3]."""
        read = self.read(Encoded.from_ids(self.vocabulary.encode(words_of(text)) for text in texts))
        judge = functools.partial(judging.judge, self._aim(source, target, 1.0))
        return self._map(judge, read.data, self._labels(read, source, target))

    def search(self, read: Read, source: str, target: str, options: Options) -> list[list[Ids]]:
        data, labels_Nx2xA = read.data, self._labels(read, source, target)
        aim = self._once(self._aim, source, target, options.strength)

        def over(work: Callable[..., Any], tokens: np.ndarray, *columns: np.ndarray) -> Any:
            drafts = Encoded.from_flat(tokens[tokens != PAD])
            return self._map(functools.partial(work, aim), drafts, *columns)

        def judge(
            owner: np.ndarray, tokens: np.ndarray
        ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            score, room, margin = over(judging.judge, tokens, labels_Nx2xA[owner]).T
            return score, room, margin > 0

        def propose(
            owner: np.ndarray, tokens: np.ndarray, spans: np.ndarray
        ) -> proposing.Proposals:
            return over(proposing.propose, tokens, spans, labels_Nx2xA[owner])

        tokens = data.padded(np.arange(len(data)))
        drafts = search(
            tokens, self.phrases, judge, propose, self.effort, options.n_best, read.fixed_NxT
        )
        rewrites: list[list[Ids]] = [[] for _ in range(len(data))]
        for owner, row in zip(drafts.owner.tolist(), drafts.tokens.tolist(), strict=True):
            rewrites[owner].append(row[: row.index(END)])
        return rewrites

    def with_examples(self, name: str, examples: Encoded) -> "Editor":
        counts = self.phrases.totals(examples)
        return dataclasses.replace(self, counts={**self.counts, name: counts})

    def packed(self) -> tuple[dict[str, Any], dict[str, Any]]:
        architecture = dataclasses.asdict(self.module.architecture)
        settings = {"architecture": architecture, "heads": self.heads, "styles": list(self.counts)}
        return settings, {
            "params": bundle.narrowed(self.params),
            "runs": self.phrases.runs_Rx3,
            "counts": np.stack(list(self.counts.values())).astype(np.uint32),
            "likeness": self.likeness_PxE.astype(np.float16),
        }

    @classmethod
    def unpacked(cls, words: Words, settings: dict[str, Any], arrays: dict[str, Any]) -> "Editor":
        vocabulary = words.vocabulary
        phrases, heads = Phrases(vocabulary, arrays["runs"]), tuple(map(tuple, settings["heads"]))
        architecture = Architecture(**settings["architecture"])
        module = Infiller(architecture, len(vocabulary), len(phrases), tuple(map(len, heads)))
        counts = dict(zip(settings["styles"], arrays["counts"].astype(np.int64), strict=True))
        params, likeness = bundle.widened(arrays["params"]), arrays["likeness"].astype(np.float32)
        bundle.require_rows(params["vectors"], len(vocabulary))
        runs, size = arrays["runs"], len(phrases)
        bundle.require_shapes(arrays, runs=(len(runs), LONGEST), counts=(len(counts), size))
        bundle.require_shapes(arrays, likeness=(size, architecture.vector_size))
        if runs.dtype.kind != "i" or ((runs < 0) | (runs >= len(vocabulary))).any():
            raise ValueError("its phrases are not made of its words")
        shapes.require_fit(module, params, len(heads), lambda ids: (Gaps(ids, ids, None),))
        return cls(words, phrases, module, params, heads, counts, likeness)
