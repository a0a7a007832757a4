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


def test_each_sentence_scores_as_a_corpus_of_one_even_if_empty_or_short():
    outputs, truths = sentences(4, 150), [sentences(5, 150), sentences(6, 150)]
    for ours, theirs in [(BLEU, sacrebleu.BLEU(tokenize="none")), (CHRF, sacrebleu.CHRF())]:
        rows = zip(outputs, *truths, strict=True)
        expected = [theirs.corpus_score([own], [[a], [b]]).score for own, a, b in rows]
        np.testing.assert_allclose(ours.score(ours.counts(outputs, truths)), expected)
