"""The network's rewrites of prose, each with the script that made it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from jaxstyle.methods.interface import Options
from jaxstyle.methods.seq2seq import base
from jaxstyle.methods.seq2seq.network import Rewriter
from jaxstyle.methods.seq2seq.prose import Prose
from jaxstyle.methods.seq2seq.script import Source, Speller
from jaxstyle.methods.seq2seq.search import Found, search
from jaxstyle.nn.losses import Params

_EAGERNESS = 2.0  # What a strength of e adds to each word's logit of starting an edit.


class Attempt(NamedTuple):
    text: Prose
    source: Source
    found: Found


class Writer(NamedTuple):
    """A network, aimed at one style. `tense` names that style if it is a tense."""

    network: tuple[Rewriter, Params]
    speller: Speller
    style: int
    tense: str | None = None

    def attempts(self, texts: Sequence[Prose], options: Options) -> list[list[Attempt]]:
        """Each text's distinct rewrites, best first. One that is best left has only itself."""
        sources = [self.speller.source(each.text) for each in texts]
        rows = [n for n, each in enumerate(sources) if len(each.tokens) <= base.MAX_TOKENS]
        found = search(
            self.network,
            [sources[n] for n in rows],
            [texts[n].fixed_words(sources[n].words) for n in rows],
            self.style,
            max(options.beam, options.n_best),
            _EAGERNESS * math.log(options.strength),
        )
        results: list[list[Attempt]] = [[] for _ in texts]
        for n, scripts in zip(rows, found, strict=True):
            results[n] = self._distinct(texts[n], sources[n], scripts)[: options.n_best]
        return results

    def _distinct(self, old: Prose, source: Source, scripts: Sequence[Found]) -> list[Attempt]:
        if scripts and len(scripts[0].actions) == 1:
            return [Attempt(old, source, scripts[0])]
        played = ((old.played(source, s.actions, self.speller, self.tense), s) for s in scripts)
        made = [Attempt(new, source, found) for new, found in played if new]
        first = {each.text.text: each for each in reversed(made)} | {old.text: None}
        return [each for each in made if first[each.text.text] is each]
