"""Sample sentences, drawn by seed and not picked."""

import dataclasses
import itertools
from collections.abc import Mapping

import numpy as np

from jaxstyle.recipes.assembly import Outputs
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.corpus import Corpus

SOURCE = "Source"


@dataclasses.dataclass(frozen=True, kw_only=True)
class Draw:
    """Which sentences are shown.

    Attributes:
        samples: How many of each style.
        sample_seed: Another gives other sentences from the same models.
    """

    samples: int = 3
    sample_seed: int = 0

    def __post_init__(self) -> None:
        if self.samples < 1 or self.sample_seed < 0:
            raise UserError("--samples must be at least 1, and --sample_seed at least 0.")

    def places(self, corpus: Corpus, split: str = "test") -> dict[str, list[int]]:
        """For each style, places in `corpus.sentences(split, style)`. More samples add to fewer."""
        rng = np.random.default_rng(self.sample_seed)
        return {
            style: rng.permutation(len(corpus.sentences(split, style)))[: self.samples].tolist()
            for style in itertools.chain(*corpus.attributes.values())
        }

    def sources(self, corpus: Corpus, split: str = "test") -> dict[str, list[str]]:
        return {
            style: [corpus.sentences(split, style)[row] for row in rows]
            for style, rows in self.places(corpus, split).items()
        }

    def shown(
        self, corpus: Corpus, split: str, outputs: Mapping[str, Outputs]
    ) -> dict[str, dict[str, list[str]]]:
        """For each of two styles, the drawn sources and each system's rewrites of them."""
        places = self.places(corpus, split)
        shown = {style: {SOURCE: own} for style, own in self.sources(corpus, split).items()}
        for name, each in outputs.items():
            for (source, _), lines in each.items():
                shown[source][name] = [lines[row] for row in places[source]]
        return shown
