"""The adversarial method: encode a sentence, and let a generator of the target style write it."""

import dataclasses
from collections.abc import Iterable
from typing import Any

import numpy as np

from jaxstyle.methods.adversarial import cross_aligned, frozen, style_embedding
from jaxstyle.methods.adversarial.cross_aligned import CrossAligned
from jaxstyle.methods.adversarial.style_embedding import StyleEmbedding
from jaxstyle.methods.interface import Options
from jaxstyle.methods.words import Ids, Read, WordMethod, Words, by_words
from jaxstyle.nn import shapes
from jaxstyle.nn.batches import Encoded
from jaxstyle.nn.codec import Codec
from jaxstyle.nn.losses import Params
from jaxstyle.runtime import bundle


@dataclasses.dataclass(frozen=True, eq=False)
class Adversarial(WordMethod):
    """A trained cross-aligned or Style-Embedding model.

    Attributes:
        log_frequencies_SxV: Of each word in each style. These models have no classifier, so
            naive Bayes tells which style a sentence is in.
        encoder: A frozen encoder, in place of the module's own.
    """

    options = frozenset(["beam"])

    module: CrossAligned | StyleEmbedding
    params: Params
    styles: tuple[str, ...]
    log_frequencies_SxV: np.ndarray
    encoder: frozen.Frozen | None = None
    _codecs: dict[Any, Codec] = dataclasses.field(default_factory=dict, init=False)

    def _codec(self, source: str | None, target: str) -> Codec:
        key = (None if source is None else self.styles.index(source), self.styles.index(target))
        if key not in self._codecs:
            module: Any = self.module
            self._codecs[key] = Codec(module, module.directed(self.params, *key))
        return self._codecs[key]

    def encode(self, data: Encoded, source: str | None) -> np.ndarray:
        """Each sentence's z, [N, D]. A source of None is withheld from the encoder."""
        if self.encoder is not None:
            return self.encoder.encode(data)
        other = next(name for name in self.styles if name != source)
        return self._codec(source, other).encode(data)

    @property
    def known_styles(self) -> Iterable[str]:
        return self.styles

    def features(self, data: Encoded) -> np.ndarray:
        return by_words(self.log_frequencies_SxV, data)

    def log_chances(self, read: Read, styles: tuple[str, ...]) -> np.ndarray:
        return read.features_NxF

    def search(self, read: Read, source: str, target: str, options: Options) -> list[list[Ids]]:
        z_NxD = self.encode(read.data, source)
        return self._codec(source, target).best(z_NxD, read.data, options.beam, options.n_best)

    def with_examples(self, name: str, examples: Encoded) -> None:
        return None

    def packed(self) -> tuple[dict[str, Any], dict[str, Any]]:
        settings: dict[str, Any] = {
            "model": type(self.module).__name__,
            "architecture": dataclasses.asdict(self.module.architecture),
            "styles": self.styles,
        }
        arrays = {"params": bundle.narrowed(self.params), "log_rates": self.log_frequencies_SxV}
        if self.encoder is not None:
            settings["encoder"], arrays["encoder"] = self.encoder.stored()
        return settings, arrays

    @classmethod
    def unpacked(
        cls, words: Words, settings: dict[str, Any], arrays: dict[str, Any]
    ) -> "Adversarial":
        vocabulary = words.vocabulary
        styles, shape, size = tuple(settings["styles"]), settings["architecture"], len(vocabulary)
        bundle.require_rows(arrays["params"]["vectors"], size)
        encoder = None
        if "encoder" in settings:
            encoder = frozen.restored(settings["encoder"], arrays["encoder"], vocabulary)
        module: CrossAligned | StyleEmbedding
        if settings["model"] == "StyleEmbedding":
            module = StyleEmbedding(style_embedding.Architecture(**shape), size, len(styles))
        else:
            module = CrossAligned(cross_aligned.Architecture(**shape), size, encoder is not None)
        bundle.require_shapes(arrays, log_rates=(len(styles), size))
        params = bundle.widened(arrays["params"])
        method = cls(words, module, params, styles, arrays["log_rates"], encoder)

        def rewrite() -> None:
            for source, target in (styles[:2], styles[1::-1]):
                method.search(method.read(shapes.EXAMPLE), source, target, Options())

        shapes.require_usable(module, arrays, rewrite)
        return method
