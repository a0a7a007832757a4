"""Figures 1, 2 and 3, each as a small PNG file."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from experiments.style_matrix.corpora import STARS
from jaxstyle.evaluation.scores import SCORES
from jaxstyle.inspection.figures import draw_heatmaps

MAPS = {"ns": "NS", "ot": "Optimal transport", "mean": "Mean shift", "matrix": "NS without means"}
_TITLES = {"real": "Real ratings", "shuffled": "Shuffled ratings"}
_STAR_COLOURS = ("#b2182b", "#ef8a62", "#67a9cf", "#2166ac")


def _png(figure: Figure, colours: int = 256) -> bytes:
    full, small = io.BytesIO(), io.BytesIO()
    figure.savefig(full, format="png", dpi=100)
    image = Image.open(full).convert("RGB").quantize(colours, Image.Quantize.MAXCOVERAGE)
    image.save(small, "png", optimize=True)
    return small.getvalue()


def plane(points: Mapping[str, np.ndarray]) -> bytes:
    """Figure 1, from the places [8, 2] of the four first eigenvectors and the four second."""
    figure = Figure((9, 3.4), layout="constrained")
    panels = figure.subplots(1, len(points), sharex=True, sharey=True)
    for axes, (name, points_8x2) in zip(panels, points.items(), strict=True):
        for rank, marker, own in zip(
            ("First", "Second"), "so", np.split(points_8x2, 2), strict=True
        ):
            for stars, colour, point in zip(STARS, _STAR_COLOURS, own, strict=True):
                fill = "none" if rank == "First" else colour
                axes.plot(*point, marker, color=colour, mfc=fill, ms=8, label=f"{rank}, R{stars}")
        axes.set(title=_TITLES[name], xlabel="MDS 1")
        axes.margins(0.12)
    panels[0].set_ylabel("MDS 2")
    figure.legend(handles=panels[0].lines, loc="outside right center", frameon=False)
    return _png(figure)


def heatmaps(vectors: Mapping[str, np.ndarray]) -> bytes:
    """Figure 2, from each rating's leading eigenvectors [4, R, D]."""
    figure = Figure((9, 5.4), layout="constrained")
    panels = figure.subplots(len(STARS), len(vectors), sharex=True, sharey=True)
    image = draw_heatmaps(panels.T.ravel(), list(np.concatenate(list(vectors.values()))))
    for top, bottom, name in zip(panels[0], panels[-1], vectors, strict=True):
        top.set_title(_TITLES[name])
        bottom.set_xlabel("Dimension")
    for axes, stars in zip(panels[:, 0], STARS, strict=True):
        axes.set_ylabel(f"R{stars}, rank")
    figure.colorbar(image, ax=panels, extend="both", pad=0.01, aspect=40)
    return _png(figure, colours=16)


def drop_rates(rates: Sequence[Mapping[str, Any]], longer: Sequence[Mapping[str, float]]) -> bytes:
    """Figure 3: each score by drop rate with its interval, and BLEU against accuracy."""
    figure = Figure((9, 5), layout="constrained")
    layout: Any = [["accuracy", "bleu", "both"], ["g_score", "mean", "both"]]
    panels = figure.subplot_mosaic(layout, width_ratios=(1, 1, 1.6))
    both, x = panels.pop("both"), [rate["drop_rate"] for rate in rates]
    for name, label in MAPS.items():
        systems = [rate["systems"][name] for rate in rates]
        curves = {key: [system["scores"][key] for system in systems] for key in panels}
        for key, axes in panels.items():
            (line,) = axes.plot(x, curves[key], ".-")
            low, high = np.transpose([system["intervals"][key] for system in systems])
            axes.fill_between(x, low, high, color=line.get_color(), alpha=0.15, lw=0)
            axes.set(xlabel="Drop rate", ylabel=SCORES[key].heading, xticks=x[::2])
        both.plot(curves["bleu"], curves["accuracy"], ".-", label=label)
    stretched = np.transpose([(point["bleu"], point["accuracy"]) for point in longer])
    both.plot(*stretched, "x--", color="black", lw=1, label="Mean shift, made longer")
    both.set(xlabel=SCORES["bleu"].heading, ylabel=SCORES["accuracy"].heading)
    both.legend(frameon=False, fontsize=9)
    return _png(figure)
