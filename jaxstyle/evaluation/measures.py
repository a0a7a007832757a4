"""Measures of each rewrite in one direction of transfer. Their sums give every score."""

import functools
from collections.abc import Iterator, Sequence, Set

import numpy as np
import scipy.special

from jaxstyle.evaluation.joint import inputs
from jaxstyle.evaluation.joint.judge import JointJudge
from jaxstyle.evaluation.joint.network import PARTS
from jaxstyle.evaluation.judges import Judges
from jaxstyle.evaluation.task import Direction
from jaxstyle.methods.seq2seq.script import Speller
from jaxstyle.metrics import stale
from jaxstyle.metrics.content import content_cosine
from jaxstyle.metrics.overlap import BLEU, CHRF, shared_words
from jaxstyle.metrics.vectors import WordVectors

# Each is [N] or [N, K], a row for each sentence.
Measures = dict[str, np.ndarray]
_SHARED = 0.4  # The least chance of the same content, for a rewrite that keeps every word.


def by_words(
    sources: Sequence[str], outputs: Sequence[str], references: Sequence[Sequence[str]]
) -> Measures:
    """What comparing words tells, with no judge."""
    pairs = zip(sources, outputs, strict=True)
    return {
        "sentences": np.ones(len(outputs)),
        "empty": np.array([not output for output in outputs]),
        "unchanged": np.array([source == output for source, output in pairs]),
        "bleu": BLEU.counts(outputs, [sources]),
    } | ({"reference_bleu": BLEU.counts(outputs, references)} if references else {})


def by_characters(
    sources: Sequence[str], outputs: Sequence[str], references: Sequence[Sequence[str]]
) -> Measures:
    """What comparing characters tells, with no judge."""
    found = {"chrf": CHRF.counts(outputs, [sources])}
    return found | ({"reference_chrf": CHRF.counts(outputs, references)} if references else {})


class Measurer:
    """Measures rewrites of one list of sources. What concerns the sources alone is done once."""

    def __init__(self, judges: Judges, direction: Direction, sources: Sequence[str]):
        self.judges, self.direction, self.sources = judges, direction, sources
        self.attribute, styles = next(
            (n, styles)
            for n, styles in enumerate(judges.corpus.attributes.values())
            if direction.source in styles
        )
        self.source, self.target = map(styles.index, direction)
        self._chances: dict[str, dict[tuple[str, str], tuple[float, ...]]] = {}

    def basic(self, outputs: Sequence[str], references: Sequence[Sequence[str]] = ()) -> Measures:
        """What needs no judge but the classifier."""
        measures = by_words(self.sources, outputs, references)
        beliefs_NxS = self.judges.style_probabilities(outputs, self.attribute)
        hits_N = beliefs_NxS.argmax(axis=1) == self.target
        return measures | {"accuracy": hits_N & ~measures["empty"]}

    def full(
        self,
        outputs: Sequence[str],
        references: Sequence[Sequence[str]] = (),
        vectors: WordVectors | None = None,
        lexicon: Set[str] | None = None,
    ) -> Measures:
        """All but the joint score. `vectors` and `lexicon` serve the content cosine."""
        measures = self.basic(outputs, references)
        vectors = vectors or self.judges.vectors
        lexicon = self.judges.lexicon(self.attribute) if lexicon is None else lexicon
        measures["content"] = content_cosine(self.sources, outputs, vectors, lexicon)
        measures["content_floor"] = content_cosine(self.strangers, outputs, vectors, lexicon)
        measures |= by_characters(self.sources, outputs, references)

        surprisals = self.judges.surprisals(outputs)
        measures["perplexity"] = np.array([(each.sum(), len(each)) for each in surprisals])
        measures["stale"] = stale.share(self._source_style, self._style_left(outputs))
        return measures

    def joint(self, outputs: Sequence[str], judge: JointJudge) -> Measures:
        """The three chances and their product. A copy is in no new style; silence is nothing."""
        keys = list(zip(self.sources, outputs, strict=True))
        known = self._chances.setdefault(judge.digest, {})
        known |= {(s, o): (1.0, 0.0, 1.0) if o else (0.0,) * 3 for s, o in keys if o in (s, "")}
        if new := [key for key in dict.fromkeys(keys) if key not in known]:
            found_NxP = self._amended(new, judge.chances(self.pairs(new, judge.speller), len(new)))
            known |= zip(new, map(tuple, found_NxP.tolist()), strict=True)
        parts_NxP = np.array([known[key] for key in keys])
        named = {f"joint_{name}": parts_NxP[:, n] for n, name in enumerate(PARTS)}
        return named | {"joint": parts_NxP.prod(axis=1)}

    def pairs(
        self, rewritten: Sequence[tuple[str, str]], speller: Speller
    ) -> Iterator[list[inputs.Pair]]:
        """Any sources with their rewrites, and what this corpus tells of their styles."""
        sides = [list(side) for side in zip(*rewritten, strict=True)]
        margins = [self._margins(side) for side in sides]
        held = [self._style_left(side) for side in sides]
        clues = [np.tanh(each / scale) for each in margins for scale in (1.5, 6)]
        clues += [np.tanh((margins[1] - margins[0]) / 6), stale.share(*held)]
        clues += [np.tanh(each / 4) for each in held]
        for pair, clues_C in zip(rewritten, np.stack(clues, axis=1), strict=True):
            yield inputs.pairs(*pair, clues_C, self._leanings, speller)

    @functools.cached_property
    def strangers(self) -> list[str]:
        """A random training sentence of the source style to stand in for each source."""
        sentences = self.judges.corpus.sentences("train", self.direction.source)
        drawn = np.random.default_rng(0).integers(len(sentences), size=len(self.sources))
        return [sentences[index] for index in drawn]

    @functools.cached_property
    def leanings_V(self) -> np.ndarray:
        """The log of each word's rate in the target style over its rate in the source style."""
        rates_SxV = self.judges.log_rates(self.attribute)
        return rates_SxV[self.target] - rates_SxV[self.source]

    def _leanings(self, words: Sequence[str]) -> np.ndarray:
        return self.leanings_V[self.judges.vocabulary.encode(words)]

    def _margins(self, sentences: Sequence[str]) -> np.ndarray:
        """The classifier's log-odds of the target style against the source style."""
        beliefs_NxS = np.log(self.judges.style_probabilities(sentences, self.attribute) + 1e-300)
        return beliefs_NxS[:, self.target] - beliefs_NxS[:, self.source]

    def _amended(self, rewritten: Sequence[tuple[str, str]], found_NxP: np.ndarray) -> np.ndarray:
        """The judge's chances, with what its verdicts could not teach.

        They compare two styles only, tell nothing of a broken sentence's style, and count a swapped
        noun as they count another topic.
        """
        fluency_N, style_N, content_N = found_NxP.T
        outputs = [output for _, output in rewritten]
        beliefs_NxS = self.judges.style_probabilities(outputs, self.attribute) + 1e-300
        belief_N = beliefs_NxS[:, self.target]
        style_N = style_N * belief_N / np.delete(beliefs_NxS, self.source, 1).sum(axis=1)
        style_N *= fluency_N + (1 - fluency_N) * belief_N
        shared_N = np.array([shared_words(*pair) for pair in rewritten])
        content_N = content_N + (1 - content_N) * _SHARED * shared_N
        return np.column_stack([fluency_N, style_N, content_N])

    @functools.cached_property
    def _source_style(self) -> np.ndarray:
        return self._style_left(self.sources)

    def _style_left(self, sentences: Sequence[str]) -> np.ndarray:
        def belief(phrases: list[str]) -> np.ndarray:
            return scipy.special.expit(-self._margins(phrases))

        return stale.source_style(sentences, self._leanings, belief)
