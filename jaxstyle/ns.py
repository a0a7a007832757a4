"""The NS method: encode, neutralise the source style, stylise, decode (Huang et al., eq. 8)."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from jaxstyle import bundle, style
from jaxstyle.codec import Codec
from jaxstyle.method import BACKGROUND, Ids, Request, normalised
from jaxstyle.models.autoencoder import Architecture, Autoencoder
from jaxstyle.text.batches import Encoded, by_sentence
from jaxstyle.text.vocabulary import Vocabulary


@dataclasses.dataclass(frozen=True, eq=False)
class Operators:
    """An autoencoder, and the moments of each style in its semantic space.

    Attributes:
        heads: The styles of each classifier head.
        moments: Each style's mean [D] and style matrix [D, D].
        kind: The map between styles: ns, ot or mean.
        scale: The strength along the map that a user's strength of 1 stands for.
        prior_examples: An added style's matrix leans on the corpus's as on this many examples.
    """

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

    def log_chances(self, data: Encoded, styles: tuple[str, ...]) -> np.ndarray:
        """By the styles' classifier head, or by linear discriminant analysis if they have none."""
        batches = self.codec.encode_batches(data)
        if styles in self.heads:
            head = self.heads.index(styles)
            return by_sentence(((b, self.codec.classify(z)[head]) for b, z in batches), len(data))
        whiten = self.style(BACKGROUND).inverse_root
        means_SxD = np.stack([self.moments[name][0] for name in styles]) @ whiten
        matches_NxS = by_sentence(batches, len(data)) @ (whiten @ means_SxD.T)
        return normalised(matches_NxS - (means_SxD**2).sum(1) / 2)

    def rewrite(self, data: Encoded, request: Request) -> list[list[Ids]]:
        along = style.fit_map(self.style(request.source), self.style(request.target), self.kind)
        move = (along, self.scale * request.strength)
        return self.codec.best(self.codec.encode(data), data, request.beam, request.n_best, move)

    def with_style(self, name: str, examples: Encoded) -> "Operators":
        shrinkage = self.prior_examples / (self.prior_examples + len(examples))
        new = style.fit(self.codec.encode(examples), shrinkage, self.style(BACKGROUND))
        return dataclasses.replace(self, moments={**self.moments, name: (new.mean, new.covariance)})

    def stored(self) -> tuple[dict[str, Any], dict[str, Any]]:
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
    def restored(
        cls, settings: dict[str, Any], arrays: dict[str, Any], vocabulary: Vocabulary
    ) -> "Operators":
        heads = tuple(map(tuple, settings["heads"]))
        architecture = Architecture(**settings["architecture"])
        module = Autoencoder(architecture, len(vocabulary), tuple(map(len, heads)))
        pairs = zip(arrays["means"], arrays["matrices"], strict=True)
        moments = dict(zip(settings["styles"], pairs, strict=True))
        bundle.require_rows(arrays["params"]["vectors"], len(vocabulary))
        codec = Codec(module, bundle.widened(arrays["params"]))
        return cls(codec, heads, moments, settings["kind"], settings["scale"])
