"""BLEU and chrF by sacreBLEU, split into counts that add up and a score of their sum.

Keeping each sentence's counts lets any subset or resample be scored without reading text again.
sacreBLEU's own significance tests are built on the same two methods.
"""

import dataclasses
from collections.abc import Sequence

import numpy as np
import sacrebleu
from sacrebleu.metrics.base import Metric

# sacreBLEU holds every n-gram of the references it is given, so they go in a piece at a time.
_CHUNK = 1000


@dataclasses.dataclass(frozen=True)
class Overlap:
    """An n-gram metric for text that is already tokenised."""

    metric: Metric
    variant: str

    def counts(self, outputs: Sequence[str], references: Sequence[Sequence[str]]) -> np.ndarray:
        """Returns [N, K] counts. Each of `references` holds one sentence for every output."""
        chunks = [
            self.metric._extract_corpus_statistics(
                outputs[start : start + _CHUNK],
                [reference[start : start + _CHUNK] for reference in references],
            )
            for start in range(0, len(outputs), _CHUNK)
        ]
        return np.concatenate(chunks, dtype=np.float32)

    def score(self, totals_RxK: np.ndarray) -> np.ndarray:
        """Returns the corpus score, 0 to 100, of each row of summed counts."""
        rows = totals_RxK.tolist()
        return np.array([self.metric._compute_score_from_stats(row).score for row in rows])

    def of(self, outputs: Sequence[str], references: Sequence[str]) -> float:
        """The corpus score against one reference for each output."""
        return float(self.score(self.counts(outputs, [references]).sum(0, keepdims=True))[0])

    def signature(self, references: int) -> str:
        return f"nrefs:{references}|{self.variant}|sacrebleu:{sacrebleu.__version__}"


BLEU = Overlap(sacrebleu.BLEU(tokenize="none", force=True), "order:4|smooth:exp|eff:no")
CHRF = Overlap(sacrebleu.CHRF(), "nc:6|nw:0|beta:2|space:no")
