"""Measures of each rewrite in one direction of transfer. Their sums give every score."""

import functools
from collections.abc import Sequence, Set

import numpy as np

from jaxstyle.evaluation.judges import Judges
from jaxstyle.evaluation.task import Direction
from jaxstyle.metrics import joint
from jaxstyle.metrics.content import content_cosine
from jaxstyle.metrics.overlap import BLEU, CHRF
from jaxstyle.metrics.vectors import WordVectors
from jaxstyle.text.vocabulary import END, UNKNOWN

# Each is [N] or [N, K], a row for each sentence.
Measures = dict[str, np.ndarray]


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

    def basic(self, outputs: Sequence[str], references: Sequence[Sequence[str]] = ()) -> Measures:
        """What needs no judge but the classifier."""
        measures = by_words(self.sources, outputs, references)
        beliefs_NxS = self.judges.style_probabilities(outputs, self.attribute)
        return measures | {
            "belief": beliefs_NxS[:, self.target] * ~measures["empty"],
            "accuracy": (beliefs_NxS.argmax(axis=1) == self.target) & ~measures["empty"],
        }

    def full(
        self,
        outputs: Sequence[str],
        references: Sequence[Sequence[str]] = (),
        vectors: WordVectors | None = None,
        lexicon: Set[str] | None = None,
    ) -> Measures:
        """Every measure. `vectors` and `lexicon` serve the content cosine, not the joint score."""
        measures = self.basic(outputs, references)
        vectors = vectors or self.judges.vectors
        lexicon = self.judges.lexicon(self.attribute) if lexicon is None else lexicon
        measures["content"] = content_cosine(self.sources, outputs, vectors, lexicon)
        measures["content_floor"] = content_cosine(self.strangers, outputs, vectors, lexicon)
        measures |= by_characters(self.sources, outputs, references)

        copied = outputs == self.sources
        measures["perplexity"], fits_Nx2 = self.source_fluency if copied else self.fluency(outputs)
        left_N = self._source_style if copied else self._style_left(outputs)
        written_N = ~measures["empty"]
        stale_N = joint.stale_share(self._source_style, left_N)
        style_N = joint.style_shift(self._belief, measures["belief"]) * (1 - stale_N)
        content_N = joint.content_kept(self.content_changes(outputs)) * written_N
        fluency_N = joint.fluency_kept(self.source_fluency[1], fits_Nx2) * written_N
        return measures | {
            "stale": stale_N,
            "joint_style": style_N,
            "joint_content": content_N,
            "joint_fluency": fluency_N,
            "joint": style_N * content_N * fluency_N,
        }

    def content_changes(self, outputs: Sequence[str]) -> np.ndarray:
        pairs = zip(self.sources, outputs, strict=True)
        return np.array([joint.content_changes(*pair, self._words) for pair in pairs])

    def fluency(self, outputs: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Two [N, 2] arrays: each output's surprisal and length, and its `context_fit`."""
        closed = list(map(joint.closed, self.sources, outputs))
        distinct = list(dict.fromkeys([*outputs, *closed]))
        surprisals = dict(zip(distinct, self.judges.surprisals(distinct), strict=True))
        frequencies_V, encode = self.judges.frequencies_V, self.judges.vocabulary.encode
        fits = [
            joint.context_fit(surprisals[each], frequencies_V[[*encode(each.split()), END]])
            for each in closed
        ]
        totals = [(surprisals[each].sum(), len(surprisals[each])) for each in outputs]
        return np.array(totals), np.array(fits)

    @functools.cached_property
    def source_fluency(self) -> tuple[np.ndarray, np.ndarray]:
        return self.fluency(self.sources)

    @functools.cached_property
    def strangers(self) -> list[str]:
        """A random training sentence of the source style to stand in for each source."""
        sentences = self.judges.corpus.sentences("train", self.direction.source)
        drawn = np.random.default_rng(0).integers(len(sentences), size=len(self.sources))
        return [sentences[index] for index in drawn]

    @functools.cached_property
    def _words(self) -> joint.Words:
        rates_SxV = self.judges.log_rates(self.attribute)
        leanings_V = rates_SxV[self.target] - rates_SxV[self.source]
        return joint.Words(self.judges.vectors, self.judges.frequencies_V, leanings_V, UNKNOWN)

    @functools.cached_property
    def _belief(self) -> np.ndarray:
        return self.judges.style_probabilities(self.sources, self.attribute)[:, self.target]

    @functools.cached_property
    def _source_style(self) -> np.ndarray:
        return self._style_left(self.sources)

    def _style_left(self, sentences: Sequence[str]) -> np.ndarray:
        def belief(phrases: list[str]) -> np.ndarray:
            beliefs_NxS = self.judges.style_probabilities(phrases, self.attribute)
            source_N, target_N = beliefs_NxS[:, self.source], beliefs_NxS[:, self.target]
            return source_N / np.maximum(source_N + target_N, 1e-300)

        return joint.source_style(sentences, self._words, belief)
