"""Making pairs of unpaired text: by back-translation, then by choosing among rewrites.

The edit method's rewrites are often wrong, but turned round they are pairs with a real sentence
as the target. An adapter that has learnt from those proposes rewrites of its own, and together the
two methods tell the good from the bad far better than either writes.
"""

import collections
import dataclasses
import functools
import itertools
import math
from collections.abc import Sequence

import numpy as np

from jaxstyle.methods.edit.editor import Editor
from jaxstyle.methods.interface import Options
from jaxstyle.methods.seq2seq import prose, scoring
from jaxstyle.methods.seq2seq.method import Seq2Seq
from jaxstyle.model import Model
from jaxstyle.nn.ranking import leaders
from jaxstyle.recipes import adapter, assembly
from jaxstyle.recipes.job import Job
from jaxstyle.recipes.made_pairs import Make, Scored, made
from jaxstyle.text import tokens
from jaxstyle.text.pairs import Pair
from jaxstyle.training.clock import Deadline

_CLEAR = 0.75  # Of a chunk, those most plainly in their style. Many labels are a whole review's.
_NOISY_STRENGTH = 1.5  # An input should have lost all of its style.
_PROPOSED = Options(strength=1.3, n_best=3)
_KEPT, _TURNED = 0.6, 0.8  # The best of the chosen rewrites, as targets and as inputs.
_ROOM = (64, 28, 12)
# In the log-odds that a rewrite is right, as model-labelled verdicts on Yelp's dev set had them.
_WEIGHTS = {
    "spans": 0.27,
    "words": 0.11,
    "fluency": 0.1,
    "stale": -0.11,
    "repeats": -1.8,
    "growth": 0.5,
}


@dataclasses.dataclass(frozen=True, eq=False)
class Maker:
    """Makes pairs for some directions, each time until a deadline."""

    job: Job
    editor: Editor
    directions: Sequence[tuple[str, str]]

    def back_translated(self, student: Seq2Seq, deadline: Deadline) -> list[Pair]:
        """The edit method's rewrites as inputs, with their real sources as targets."""

        def make(texts: list[str], source: str, target: str) -> list[Scored]:
            noisy = self._edited(texts, source, target, _NOISY_STRENGTH)
            return [
                (Pair(prose.of_text(new), prose.of_text(old), target, source), 0.0)
                for old, new in zip(texts, noisy, strict=True)
                if new != old
            ]

        return [pair for pair, _ in self._made("noisy", make, student, deadline)]

    def chosen(self, student: Seq2Seq, deadline: Deadline) -> list[Pair]:
        """The best of both methods' rewrites, and those turned round."""
        make = functools.partial(self._best, student)
        scored = sorted(self._made("chosen", make, student, deadline), key=lambda each: -each[1])
        kept = []
        for direction in self.directions:
            own = [
                pair for pair, _ in scored if (pair.source_style, pair.target_style) == direction
            ]
            kept += own[: round(_KEPT * len(own))]
            kept += [Pair(new, old, b, a) for old, new, a, b in own[: round(_TURNED * len(own))]]
        return kept

    def _edited(self, texts: list[str], source: str, target: str, strength: float = 1) -> list[str]:
        """By the bare editor, but with protection: a pair must not teach a change of name."""
        model = assembly.bare(Model(self.job.corpus.attributes, {"edit": self.editor}))
        return model.transfer(texts, target, source=source, strength=strength, protect=None)

    def _best(self, student: Seq2Seq, texts: list[str], source: str, target: str) -> list[Scored]:
        edited = self._edited(texts, source, target)
        sources = [prose.Prose(prose.of_text(text), []) for text in texts]
        owners, pairs = [], []
        for n, own in enumerate(student.versions(sources, target, _PROPOSED)):
            versions = dict.fromkeys([prose.of_text(edited[n]), *(each.text for each in own)])
            for new in filter(sources[n].text.__ne__, versions):
                owners.append(n)
                pairs.append(Pair(sources[n].text, new, source, target))
        if not pairs:
            return []
        found = signs(pairs, student, self.editor)
        scores_N = np.sum([weight * found[name] for name, weight in _WEIGHTS.items()], axis=0)
        best = leaders(np.array(owners), scores_N, 1)
        return [(pairs[n], float(scores_N[n])) for n in best if np.isfinite(scores_N[n])]

    def _made(self, name: str, make: Make, student: Seq2Seq, deadline: Deadline) -> list[Scored]:
        def from_clear(texts: list[str], source: str, target: str) -> list[Scored]:
            chances = student.log_chances(list(map(prose.of_text, texts)), (source, target))
            clear = np.argsort(chances[:, 1], kind="stable")[: math.ceil(_CLEAR * len(texts))]
            return make([texts[n] for n in clear], source, target)

        texts = {way: self.job.corpus.unpaired(way[0]) for way in self.directions}
        return made(self.job, name, texts, from_clear, deadline)


def signs(pairs: Sequence[Pair], student: Seq2Seq, editor: Editor) -> dict[str, np.ndarray]:
    """What speaks for or against each of one direction's rewrites."""
    olds, news, (source, *_), (target, *_) = zip(*pairs, strict=True)
    data = adapter.examples(student.base, student.styles, pairs)
    spans, words = scoring.log_chances(student.network, data, _ROOM).T
    before, after = (editor.scores(texts, source, target) for texts in (olds, news))
    old, new = ([tokens.words(text) for text in texts] for texts in (olds, news))
    return {
        "spans": spans,
        "words": words,
        "fluency": after[:, :2].sum(1) - before[:, :2].sum(1),
        "stale": after[:, 1],
        "repeats": np.greater([*map(_repeats, new)], [*map(_repeats, old)]),
        "growth": np.subtract([*map(len, new)], [*map(len, old)]).clip(max=2),
    }


def _repeats(words: Sequence[str]) -> int:
    """Longer words that come again, and any that comes twice running."""
    counts = collections.Counter(word for word in words if len(word) > 3)
    return counts.total() - len(counts) + sum(a == b for a, b in itertools.pairwise(words))
