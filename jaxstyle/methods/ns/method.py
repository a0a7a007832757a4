"""The NS method: encode, neutralise the source style, stylise, decode (Huang et al., eq. 8)."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from jaxstyle import style
from jaxstyle.methods.interface import BACKGROUND, Evidence, Options
from jaxstyle.methods.ns.autoencoder import Architecture, Autoencoder
from jaxstyle.methods.word_evidence import Seen
from jaxstyle.methods.words import Ids, Read, WordMethod, Words
from jaxstyle.nn import shapes
from jaxstyle.nn.batches import Encoded, by_sentence
from jaxstyle.nn.codec import Codec
from jaxstyle.nn.heads import split_heads
from jaxstyle.nn.ranking import normalised
from jaxstyle.runtime import bundle


@dataclasses.dataclass(frozen=True, eq=False)
class NS(WordMethod):
    """An autoencoder, and the moments of each style in its semantic space.

    Attributes:
        heads: The styles of each classifier head.
        moments: Each style's mean [D] and style matrix [D, D].
        kind: The map between styles: ns, ot or mean.
        scale: The strength along the map that a user's strength of 1 stands for.
        prior_examples: An added style's matrix leans on the corpus's as on this many examples.
    """

    options = frozenset(["strength", "beam"])

    codec: Codec
    heads: tuple[tuple[str, ...], ...]
    moments: Mapping[str, tuple[np.ndarray, np.ndarray]]
    kind: str = "ns"
    scale: float = 1.0
    prior_examples: int = 1000
    _styles: dict[str, style.Style] = dataclasses.field(default_factory=dict, init=False)

    def style(self, name: str) -> style.Style:
        if name not in self._styles:
            self._styles[name] = style.from_covariance(*self.moments[name])
        return self._styles[name]

    @property
    def known_styles(self) -> Iterable[str]:
        return self.moments

    def features(self, data: Encoded) -> np.ndarray:
        """Each sentence's vector, then the log-probabilities of every head's styles."""
        batches = self.codec.encode_batches(data)
        joined = ((b, np.concatenate([z, *self.codec.classify(z)], -1)) for b, z in batches)
        return by_sentence(joined, len(data))

    def log_chances(self, read: Read, styles: tuple[str, ...]) -> np.ndarray:
        """By the styles' classifier head, or by linear discriminant analysis if they have none."""
        z_NxD, *heads = self._apart(read)
        if styles in self.heads:
            return heads[self.heads.index(styles)]
        whiten = self.style(BACKGROUND).inverse_root
        means_SxD = np.stack([self.moments[name][0] for name in styles]) @ whiten
        matches_NxS = z_NxD @ (whiten @ means_SxD.T)
        return normalised(matches_NxS - (means_SxD**2).sum(1) / 2)

    def search(self, read: Read, source: str, target: str, options: Options) -> list[list[Ids]]:
        along = style.fit_map(self.style(source), self.style(target), self.kind)
        move = (along, self.scale * options.strength)
        return self.codec.best(self._apart(read)[0], read.data, options.beam, options.n_best, move)

    def evidence(self, old: Seen, new: Seen, source: str, target: str) -> list[Evidence]:
        """Discriminant analysis is never sure, so for a style with no head the gain counts."""
        if not any(target in styles for styles in self.heads):
            scale = 4 if source == BACKGROUND else 2  # The corpus is half as far as an opposite.
            new = new._replace(odds_N=scale * (new.odds_N - old.odds_N))
        return super().evidence(old, new, source, target)

    def _apart(self, read: Read) -> list[np.ndarray]:
        module = self.codec.module
        return split_heads(read.features_NxF, (module.architecture.size, *module.style_counts))

    def with_examples(self, name: str, examples: Encoded) -> "NS":
        shrinkage = self.prior_examples / (self.prior_examples + len(examples))
        new = style.fit(self.codec.encode(examples), shrinkage, self.style(BACKGROUND))
        return dataclasses.replace(self, moments={**self.moments, name: (new.mean, new.covariance)})

    def packed(self) -> tuple[dict[str, Any], dict[str, Any]]:
        means, matrices = map(np.stack, zip(*self.moments.values(), strict=True))
        settings = {
            "architecture": dataclasses.asdict(self.codec.module.architecture),
            "heads": self.heads,
            "styles": list(self.moments),
            "kind": self.kind,
            "scale": self.scale,
        }
        params = bundle.narrowed(self.codec.params)
        return settings, {"params": params, "means": means, "matrices": matrices}

    @classmethod
    def unpacked(cls, words: Words, settings: dict[str, Any], arrays: dict[str, Any]) -> "NS":
        vocabulary = words.vocabulary
        heads = tuple(map(tuple, settings["heads"]))
        architecture = Architecture(**settings["architecture"])
        module = Autoencoder(architecture, len(vocabulary), tuple(map(len, heads)))
        pairs = zip(arrays["means"], arrays["matrices"], strict=True)
        moments = dict(zip(settings["styles"], pairs, strict=True))
        bundle.require_rows(arrays["params"]["vectors"], len(vocabulary))
        codec = Codec(module, bundle.widened(arrays["params"]))
        count, size, kind = len(moments), architecture.size, settings["kind"]
        bundle.require_shapes(arrays, means=(count, size), matrices=(count, size, size))
        shapes.require_fit(module, codec.params, len(heads))
        if kind not in style.MAP_KINDS:
            raise ValueError(f"there is no map {kind!r}")
        return cls(words, codec, heads, moments, kind, float(settings["scale"]))
