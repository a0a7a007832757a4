"""Content preservation by pooled word vectors (Fu et al. 2018; Jafaritazehjani et al., eq. 1-3)."""

from collections.abc import Sequence, Set

import numpy as np

from jaxstyle.metrics.vectors import WordVectors


def content_cosine(
    sources: Sequence[str], outputs: Sequence[str], vectors: WordVectors, lexicon: Set[str]
) -> np.ndarray:
    """The cosine, for each pair, of the joined minimum, mean and maximum of their word vectors.

    Words of the style lexicon and words without a vector are left out. If that leaves nothing of
    either sentence there was no content to lose, and the pair scores 1; if it leaves nothing of
    just one, or the output is empty, 0.
    """
    rows = {word: row for word, row in vectors.rows.items() if word not in lexicon}

    def pool(sentence: str) -> np.ndarray | None:
        kept = [rows[word] for word in sentence.split() if word in rows]
        if not kept:
            return None
        words_LxD = vectors.table_VxD[kept]
        return np.concatenate([words_LxD.min(0), words_LxD.sum(0) / len(kept), words_LxD.max(0)])

    def cosine(source: str, output: str) -> float:
        first, second = pool(source), pool(output)
        if first is None or second is None:
            return float(first is second and bool(output))
        return first @ second / max(np.sqrt((first @ first) * (second @ second)), 1e-12)

    return np.array([cosine(*pair) for pair in zip(sources, outputs, strict=True)])
