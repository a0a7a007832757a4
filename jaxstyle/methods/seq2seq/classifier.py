"""Which style a sentence is in, by its tokens and their pairs: a thousandth of BART's work."""

from collections.abc import Sequence

import numpy as np

from jaxstyle.methods.seq2seq.script import Speller

FEATURES = 1 << 16  # Hashed, so that no phrase is stored.


def features(texts: Sequence[str], speller: Speller) -> tuple[np.ndarray, np.ndarray]:
    """Two features for each token, end to end, and the N + 1 places where each text's start.

    Case is left out. In many corpora of pairs it gives the style away, and in users' text it does
    not.
    """
    rows = [speller.source(text.lower()).tokens for text in texts]
    ids = np.array([token for row in rows for token in row], np.int64)
    pairs = (ids * 1_000_003 + np.roll(ids, 1) * 7_919_617 + 1) * 2_654_435_761 >> 15
    pairs[ids == 0] = 0  # No text depends on the one before it.
    offsets = 2 * np.cumsum([0, *map(len, rows)])
    return np.column_stack([ids, pairs]).ravel() % FEATURES, offsets


def logits(weights_FxS: np.ndarray, texts: Sequence[str], speller: Speller) -> np.ndarray:
    if not texts:
        return np.zeros((0, weights_FxS.shape[1]), np.float32)
    found, offsets = features(texts, speller)
    return np.add.reduceat(weights_FxS[found], offsets[:-1], dtype=np.float32)


def fit(by_style: Sequence[Sequence[str]], speller: Speller) -> np.ndarray:
    """Logistic regression that holds the styles equally likely: weights [F, S]."""
    from scipy import optimize, sparse, special

    found, offsets = features([text for texts in by_style for text in texts], speller)
    sizes_S = np.array(list(map(len, by_style)))
    x = sparse.csr_array((np.ones(len(found)), found, offsets), (sizes_S.sum(), FEATURES))
    truth_NxS = np.repeat(np.eye(len(sizes_S)), sizes_S, axis=0)
    shares_Nx1 = truth_NxS @ (sizes_S.mean() / sizes_S)[:, None]
    scale_Fx1 = (np.bincount(found, minlength=FEATURES)[:, None] + 8.0) ** -0.5  # Speeds L-BFGS.

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(FEATURES, -1) * scale_Fx1
        log_chances = special.log_softmax(x @ weights, axis=1)
        gradient = x.T @ (shares_Nx1 * (np.exp(log_chances) - truth_NxS)) + 2 * weights
        value = (weights**2).sum() - (shares_Nx1 * truth_NxS * log_chances).sum()
        return value, (gradient * scale_Fx1).ravel()

    start = np.zeros(FEATURES * len(sizes_S))
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 40}).x
    return (best.reshape(FEATURES, -1) * scale_Fx1).astype(np.float16)
