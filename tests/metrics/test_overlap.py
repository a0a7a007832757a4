import numpy as np
import pytest
import sacrebleu

from jaxstyle.metrics.overlap import BLEU, CHRF


def sentences(seed, count=1200):
    generator = np.random.default_rng(seed)
    words = ["the", "soup", "was", "n't", "cold", "."]
    return [" ".join(generator.choice(words, generator.integers(0, 12))) for _ in range(count)]


@pytest.mark.parametrize("references", [1, 3])
def test_summed_counts_give_sacrebleus_corpus_scores(references):
    outputs, truths = sentences(0), [sentences(1 + index) for index in range(references)]
    bleu = sacrebleu.corpus_bleu(outputs, truths, tokenize="none", force=True)
    for ours, theirs in [(BLEU, bleu), (CHRF, sacrebleu.corpus_chrf(outputs, truths))]:
        totals = ours.counts(outputs, truths).sum(axis=0, keepdims=True, dtype=np.float64)
        assert 0 < theirs.score < 100
        assert ours.score(totals)[0] == pytest.approx(theirs.score)
