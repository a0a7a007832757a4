"""The network's rewrites of prose and, where it doubts one, its second look at that."""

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

DRAFT = " |"  # Ends a text that is the network's own, which it is to mend as well as restyle.
_EAGERNESS = 2.0  # What a strength of e adds to each word's logit of starting an edit.
_DOUBTFUL = -1.5  # The log-probability below which a rewrite gets a second look.


class Attempt(NamedTuple):
    """A rewrite, the script that made it and, if it was looked at again, the script of that."""

    text: Prose
    source: Source
    found: Found
    second: Found | None = None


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
        return _first_of_each([each for each in made if each.text.text != old.text])

    def revised(
        self, texts: Sequence[Prose], tried: Sequence[list[Attempt]]
    ) -> list[list[Attempt]]:
        """The attempts, with each doubtful best as a second look leaves it."""
        rows = [
            n
            for n, own in enumerate(tried)
            if own and own[0].text.text != texts[n].text and own[0].found.log_chance < _DOUBTFUL
        ]
        results = list(tried)
        looks = self.attempts([_marked(tried[n][0].text) for n in rows], Options())
        for n, own in zip(rows, looks, strict=True):
            new = _unmarked(own[0].text) if own else None
            if new and new.text != texts[n].text:
                best = tried[n][0]._replace(text=new, second=own[0].found)
                results[n] = _first_of_each([best, *tried[n][1:]])
        return results


def _first_of_each(made: Sequence[Attempt]) -> list[Attempt]:
    first = {each.text.text: each for each in reversed(made)}
    return [each for each in made if first[each.text.text] is each]


def _marked(draft: Prose) -> Prose:
    text = draft.text + DRAFT
    return Prose(text, [*draft.fixed, (len(text) - 1, len(text))])


def _unmarked(draft: Prose) -> Prose | None:
    whole = draft.text.endswith(DRAFT)
    return Prose(draft.text.removesuffix(DRAFT), draft.fixed[:-1]) if whole else None
