"""Teaching greedy decoding what beam search finds (Kim and Rush, 2016).

People rewrite a sentence in many ways, and greedy decoding can start one and end in another. An
adapter that goes on to learn its own likeliest rewrites has one way for each.
"""

import collections
import itertools
import math
from collections.abc import Sequence

import sacrebleu

from jaxstyle.methods.interface import Options
from jaxstyle.methods.seq2seq.method import Seq2Seq
from jaxstyle.methods.seq2seq.prose import Prose
from jaxstyle.methods.seq2seq.search import Found, search
from jaxstyle.recipes.job import Job
from jaxstyle.recipes.made_pairs import Scored, made
from jaxstyle.text.pairs import Pair
from jaxstyle.training.clock import Deadline

_WIDTH = 4
_IDLE = 2.0  # The log-probability that changing nothing gives up, being the shortest script.
_LONGEST = 400  # Characters of a source.
_CHECKED = 300  # Held-out sources of each target.


def distilled(job: Job, method: Seq2Seq, pairs: Sequence[Pair], deadline: Deadline) -> list[Pair]:
    """Some of the pairs, each with the likeliest rewrite as its target if that has the style."""
    given: dict[tuple[str, str], dict[str, str]] = collections.defaultdict(dict)
    for old, new, source, target in pairs:
        if len(old) <= _LONGEST and old != new and method.readable(old):
            given[source, target].setdefault(old, new)

    def likelihood(found: Found) -> float:
        return found.log_chance - _IDLE * (len(found.actions) == 1)

    def make(texts: list[str], source: str, target: str) -> list[Scored]:
        speller, style = method.base.speller, method.styles.index(target)
        spelt = list(map(speller.source, texts))
        beams = search(method.network, spelt, [[]] * len(texts), style, _WIDTH)
        best = []
        for text, each, own in zip(texts, spelt, beams, strict=True):
            new = own and Prose(text, []).played(each, max(own, key=likelihood).actions, speller)
            best.append(new.text if new else text)
        arrived = method.log_chances(best, (source, target))[:, 1] > math.log(0.5)
        return [
            (
                Pair(
                    old, new if good and new != old else given[source, target][old], source, target
                ),
                0.0,
            )
            for old, new, good in zip(texts, best, arrived, strict=True)
        ]

    texts = {direction: list(own) for direction, own in given.items()}
    return [pair for pair, _ in made(job, "distilled", texts, make, deadline)] if texts else []


def held_out_bleu(method: Seq2Seq, pairs: Sequence[Pair]) -> float:
    """Of greedy rewrites, against all of each source's references."""
    references: dict[str, dict[str, list[str]]] = collections.defaultdict(dict)
    for old, new, _, target in pairs:
        references[target].setdefault(old, []).append(new)
    outputs, expected = [], []
    for target, own in references.items():
        sources = [Prose(text, []) for text in list(own)[:_CHECKED]]
        found = method.versions(sources, target, Options())
        outputs += [(new or [old])[0].text for old, new in zip(sources, found, strict=True)]
        expected += [own[old.text] for old in sources]
    columns = list(itertools.zip_longest(*expected))
    return sacrebleu.corpus_bleu(outputs, columns, force=True).score
