"""How well each token of a sentence fits its place, in the source style and in the target."""

import numpy as np

from jaxstyle.methods.edit.reader import Held
from jaxstyle.nn.batches import ROW_LENGTH
from jaxstyle.text.vocabulary import END


def fits(held: Held, labels_Nx2xA: np.ndarray) -> np.ndarray:
    """Log-probabilities [N, T, 2, 2]: given both sides or the words before, then by style."""
    data, starts_M = held.data, np.arange(len(held.owner_M))
    _, in_gap = held.gaps(starts_M, starts_M + (data.ids != END), data.ids, labels_Nx2xA)
    fits_NxTx2x2 = np.zeros((len(data), ROW_LENGTH, 2, 2), np.float32)
    filled_NxT = np.arange(ROW_LENGTH) < data.lengths[:, None]
    fits_NxTx2x2[filled_NxT] = np.stack([in_gap, held.next_chances(labels_Nx2xA)], axis=1)
    return fits_NxTx2x2
