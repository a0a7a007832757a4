"""Maps between the styles of BART's token states, and the rewrites that they give."""

import functools
import hashlib
import itertools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from flax import serialization

from experiments.style_matrix.token_states import Autoencoder
from jaxstyle import style
from jaxstyle.methods.seq2seq import prose
from jaxstyle.recipes.assembly import Outputs
from jaxstyle.runtime import cache
from jaxstyle.text import tokens

Way = tuple[str, float]  # A kind of map, and the scale along it.

IDLE: Way = ("mean", 0.0)
_CHUNK = 2048  # Sentences whose states are held at once.


def kept(folder: Path, inputs: object, build: Callable[[], Any]) -> Any:
    """The lists, dicts and arrays that `build` gives, made once, so that a killed run goes on."""
    name = hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]
    content = cache.cached(folder / name, lambda: serialization.msgpack_serialize(build()))
    return serialization.msgpack_restore(content)


def in_corpus_spelling(text: str) -> str:
    return " ".join(tokens.words(text))


class TokenMaps:
    """Every token's state counts as a vector of its sentence's style, BEGIN's and END's too."""

    def __init__(
        self, coder: Autoencoder, examples: Mapping[str, list[str]], shrinkage: float, folder: Path
    ):
        self._coder, self._examples, self._shrinkage = coder, examples, shrinkage
        self._keep = lambda inputs, build: kept(folder, (coder.base.name.sha256, inputs), build)
        self._style, self._map = functools.cache(self._fit), functools.cache(self._fit_map)
        self._encoded = functools.cache(self._encode)

    def rewrite(self, sources: Outputs, ways: Sequence[Way]) -> dict[Way, Outputs]:
        """The sources of each direction in each way. They are decoded together, to fill batches."""
        inputs = (self._examples, self._shrinkage, sources, list(ways))
        texts = iter(self._keep(inputs, lambda: self._rewrite(sources, ways)))
        return {way: {d: [next(texts) for _ in own] for d, own in sources.items()} for way in ways}

    def _rewrite(self, sources: Outputs, ways: Sequence[Way]) -> list[str]:
        moved = []
        for (kind, scale), (direction, own) in itertools.product(ways, sources.items()):
            states = self._encoded(tuple(own))
            z_NxD = np.concatenate(states, dtype=np.float64)
            z_NxD = np.asarray(style.apply(self._map(*direction, kind), z_NxD, scale), np.float32)
            moved += np.split(z_NxD, np.cumsum([len(each) for each in states])[:-1])
        read = self._coder.base.speller.read
        return [in_corpus_spelling(read(each)) for each in self._coder.decode(moved)]

    def _encode(self, sentences: Sequence[str]) -> list[np.ndarray]:
        return self._coder.encode([prose.of_text(each) for each in sentences])

    def _fit(self, name: str) -> style.Style:
        def moments(chunk: Sequence[str]) -> style.Moments:
            found = self._keep(
                chunk, lambda: vars(style.moments(np.concatenate(self._encode(chunk))))
            )
            return style.Moments(**found)

        own = self._examples[name]
        parts = (moments(own[n : n + _CHUNK]) for n in range(0, len(own), _CHUNK))
        return style.fit(functools.reduce(style.merge, parts), self._shrinkage)

    def _fit_map(self, source: str, target: str, kind: str) -> style.Map:
        return style.fit_map(self._style(source), self._style(target), kind)
