"""Systems that understand nothing. A score that ranks them well measures the wrong thing."""

import itertools
from collections.abc import Sequence, Set

import numpy as np
import scipy.sparse

from jaxstyle.text.vocabulary import RESERVED_WORDS, Vocabulary

POOL = 50_000
# A word in more sentences than this says little, and matching on it would take most of the time.
_COMMON = 1000
_QUERIES_AT_ONCE = 100


def retrieve(
    sources: Sequence[str], candidates: Sequence[str], vocabulary: Vocabulary, lexicon: Set[str]
) -> list[str]:
    """For each source, the candidate with the nearest content words by TF-IDF (Li et al. 2018).

    Of more than POOL candidates, an even sample is searched.
    """
    candidates = candidates[:: -(-len(candidates) // POOL)]
    pool_NxV = _bags(candidates, vocabulary)
    uses_V = pool_NxV.sum(axis=0)
    weights_V = np.log((1 + len(candidates)) / (1 + uses_V)) * (uses_V <= _COMMON)
    weights_V[vocabulary.encode(lexicon)] = weights_V[: len(RESERVED_WORDS)] = 0
    lengths_N = np.sqrt(1 + pool_NxV @ weights_V**2)
    index_VxN = (pool_NxV * weights_V**2 / lengths_N[:, None]).T.tocsr().astype(np.float32)
    index_VxN.eliminate_zeros()
    queries_MxV = _bags(sources, vocabulary)
    nearest = (
        (queries_MxV[start : start + _QUERIES_AT_ONCE] @ index_VxN).toarray().argmax(axis=1)
        for start in range(0, len(sources), _QUERIES_AT_ONCE)
    )
    return [candidates[index] for index in itertools.chain.from_iterable(nearest)]


def _bags(sentences: Sequence[str], vocabulary: Vocabulary) -> scipy.sparse.csr_array:
    """[N, V]: 1 where a sentence holds a word."""
    bags = [set(vocabulary.encode(sentence.split())) for sentence in sentences]
    ids = np.fromiter(itertools.chain.from_iterable(bags), np.int32)
    starts = np.cumsum([0, *map(len, bags)])
    return scipy.sparse.csr_array(
        (np.ones(len(ids), np.float32), ids, starts), shape=(len(bags), len(vocabulary))
    )
