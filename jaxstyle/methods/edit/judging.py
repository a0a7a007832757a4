"""Scoring whole sentences: for style, fluency, stale words and the other attributes."""

import numpy as np

from jaxstyle.methods.edit.direction import Aim
from jaxstyle.methods.edit.reader import Held
from jaxstyle.nn.heads import split_heads


def judge(aim: Aim, held: Held, labels_Nx2xA: np.ndarray) -> np.ndarray:
    """Each sentence's score, what more style could add to it, and its margin: [N, 3]."""
    direction, w, tokens = aim.direction, aim.weights, held.data.ids
    source, target = held.next_chances(labels_Nx2xA).T
    target = target + direction.tilt_P[tokens]
    misfit = np.maximum(direction.log_frequency_P[tokens] - target - w.leeway, 0)
    stale = w.out_of_place * np.maximum(source - target - w.leeway, 0)
    fluency = w.fluency * np.minimum(target, 0) - w.misfit * misfit
    by_token = [fluency, stale + direction.staleness_P[tokens], target - source]
    fluency, stale, ratio = np.add.reduceat(by_token, held.data.offsets[:-1], axis=1)

    margin, kept = ratio, np.zeros_like(ratio)
    for n, chances in enumerate(split_heads(held.classified(), held.reader.module.style_counts)):
        before, wanted = np.maximum(labels_Nx2xA[:, :, n], 0).T
        chosen = np.arange(chances.shape[1]) == wanted[:, None]
        own = chances[chosen] - np.logaddexp.reduce(np.where(chosen, -np.inf, chances), axis=1)
        margin = np.where(before != wanted, w.ratio * ratio + (1 - w.ratio) * own, margin)
        kept += np.where(before != wanted, 0, chances[chosen])
    room = w.style * np.logaddexp(0, w.margin - margin) + stale
    return np.stack([fluency + w.kept * kept - room, room, margin], axis=-1)
