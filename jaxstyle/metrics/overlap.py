"""sacreBLEU's BLEU and chrF, split into counts that add up and a score of their sum.

Keeping each sentence's counts lets any subset or resample be scored without reading text again.
"""

import dataclasses
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import sacrebleu

_BLEU = sacrebleu.BLEU(tokenize="none", force=True)
_CHARACTERS, _BETA = 6, 2  # chrF's longest n-gram, and its weight of recall.


@dataclasses.dataclass(frozen=True)
class Overlap:
    """An n-gram metric for text that is already tokenised."""

    count: Callable[[str, Sequence[str]], list[int]]  # Of one output, against its references.
    formula: Callable[[Sequence[float]], float]
    variant: str

    def counts(self, outputs: Sequence[str], references: Sequence[Sequence[str]]) -> np.ndarray:
        """Returns [N, K] counts. Each of `references` holds one sentence for every output."""
        rows = zip(outputs, *references, strict=True)
        return np.array([self.count(output, own) for output, *own in rows], np.float32)

    def score(self, totals_RxK: np.ndarray) -> np.ndarray:
        """Returns the corpus score, 0 to 100, of each row of summed counts."""
        return np.array(list(map(self.formula, totals_RxK.tolist())))

    def of(self, outputs: Sequence[str], references: Sequence[str]) -> float:
        """The corpus score against one reference for each output."""
        return float(self.score(self.counts(outputs, [references]).sum(0, keepdims=True))[0])

    def signature(self, references: int) -> str:
        return f"nrefs:{references}|{self.variant}|sacrebleu:{sacrebleu.__version__}"


def _bleu_counts(output: str, references: Sequence[str]) -> list[int]:
    found = _BLEU.corpus_score([output], [[each] for each in references])
    return [found.sys_len, found.ref_len, *found.counts, *found.totals]


def _bleu(counts: Sequence[float]) -> float:
    length, reference_length, *grams = map(round, counts)
    return _BLEU.compute_bleu(grams[:4], grams[4:], length, reference_length, "exp").score


def _character_grams(text: str) -> list[Counter[str]]:
    joined = "".join(text.split())
    return [
        Counter([joined[start : start + n] for start in range(len(joined) - n + 1)])
        for n in range(1, _CHARACTERS + 1)
    ]


def _chrf_counts(output: str, references: Sequence[str]) -> list[int]:
    """For each length, the n-grams of the output, of its best reference, and of both.

    sacreBLEU's chrF score does not give these out.
    """
    grams = _character_grams(output)

    def against(reference: str) -> list[int]:
        counts = []
        for own, other in zip(grams, _character_grams(reference), strict=True):
            shared = sum([min(own[gram], other[gram]) for gram in own.keys() & other.keys()])
            counts += [own.total() if other else 0, other.total(), shared]
        return counts

    return max(map(against, references), key=_chrf)


def _chrf(counts: Sequence[float]) -> float:
    """The F-score of the mean precision and recall, over the lengths that both sides have."""
    by_length = zip(counts[::3], counts[1::3], counts[2::3], strict=True)
    shares = [(shared / own, shared / other) for own, other, shared in by_length if own and other]
    if not any(counts[2::3]):
        return 0.0
    precision, recall = (sum(each) / len(shares) for each in zip(*shares, strict=True))
    return 100 * (1 + _BETA**2) * precision * recall / (_BETA**2 * precision + recall)


BLEU = Overlap(_bleu_counts, _bleu, "order:4|smooth:exp|eff:no")
CHRF = Overlap(_chrf_counts, _chrf, "nc:6|nw:0|beta:2|space:no")


def shared_words(first: str, second: str) -> float:
    """The share of the longer sentence's tokens that the other has too."""
    ours, theirs = Counter(first.split()), Counter(second.split())
    return (ours & theirs).total() / max(ours.total(), theirs.total(), 1)
