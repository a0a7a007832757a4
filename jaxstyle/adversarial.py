"""The adversarial method: encode a sentence, and let a generator of the target style write it."""

import dataclasses
from typing import Any, NoReturn

import numpy as np

from jaxstyle import bundle, frozen
from jaxstyle.codec import Codec
from jaxstyle.errors import UserError
from jaxstyle.method import Ids, Request, by_words
from jaxstyle.models import cross_aligned, style_embedding
from jaxstyle.models.cross_aligned import CrossAligned
from jaxstyle.models.style_embedding import StyleEmbedding
from jaxstyle.text.batches import Encoded
from jaxstyle.text.vocabulary import Vocabulary
from jaxstyle.training.step import Params


@dataclasses.dataclass(frozen=True, eq=False)
class Adversarial:
    """A trained cross-aligned or Style-Embedding model.

    Attributes:
        log_rates_SxV: Each word's log-frequency in each style. These models have no classifier, so
            naive Bayes tells which style a sentence is in.
        encoder: A frozen encoder, in place of the module's own.
    """

    module: CrossAligned | StyleEmbedding
    params: Params
    styles: tuple[str, ...]
    log_rates_SxV: np.ndarray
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

    def log_chances(self, data: Encoded, styles: tuple[str, ...]) -> np.ndarray:
        return by_words(self.log_rates_SxV, data)

    def rewrite(self, data: Encoded, request: Request) -> list[list[Ids]]:
        if request.strength != 1:
            raise UserError("The adversarial method has no strength to set.")
        codec = self._codec(request.source, request.target)
        return codec.best(self.encode(data, request.source), data, request.beam, request.n_best)

    def with_style(self, name: str, examples: Encoded) -> NoReturn:
        raise UserError("An adversarial model learns a style only by training, and cannot add one.")

    def stored(self) -> tuple[dict[str, Any], dict[str, Any]]:
        settings: dict[str, Any] = {
            "model": type(self.module).__name__,
            "architecture": dataclasses.asdict(self.module.architecture),
            "styles": self.styles,
        }
        arrays = {"params": bundle.narrowed(self.params), "log_rates": self.log_rates_SxV}
        if self.encoder is not None:
            settings["encoder"], arrays["encoder"] = self.encoder.stored()
        return settings, arrays

    @classmethod
    def restored(
        cls, settings: dict[str, Any], arrays: dict[str, Any], vocabulary: Vocabulary
    ) -> "Adversarial":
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
        return cls(module, bundle.widened(arrays["params"]), styles, arrays["log_rates"], encoder)
