"""Pictures of style matrices, after figures 1 and 2 of Huang et al. Each is returned as SVG."""

import contextlib
import io
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from jaxstyle.inspection.geometry import StyleMatrix

HEATMAP_ROWS = 50
_WIDTH = 10.0  # Inches.
_SETTINGS: dict[Any, Any] = {
    "svg.fonttype": "none",  # The browser draws the text, so a style's name may be in any script.
    "svg.hashsalt": "jaxstyle",
    "text.parse_math": False,
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


@contextlib.contextmanager
def _drawing() -> Iterator[None]:
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def _svg(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="svg", metadata={"Date": None})
    return file.getvalue()


@_drawing()
def spectra(matrices: Mapping[str, StyleMatrix]) -> bytes:
    """Each style's eigenvalues, and the share of its variance that the leading ones hold."""
    figure = Figure((_WIDTH, 3.6), layout="constrained")
    left, right = figure.subplots(1, 2, sharex=True)
    for matrix in matrices.values():
        values_R = matrix.eigenvalues
        ranks_R = np.arange(1, len(values_R) + 1)
        left.loglog(ranks_R, values_R)
        right.plot(ranks_R, 100 * values_R.cumsum() / values_R.sum())
    top = 1.5 * left.dataLim.ymax  # A few dead dimensions must not flatten all the rest.
    left.set(xlabel="Rank", ylabel="Eigenvalue", ylim=(max(left.get_ylim()[0], top / 1e4), top))
    right.set(xlabel="Leading directions", ylabel="Variance held, %", ylim=(0, 101))
    for axis in (left.xaxis, left.yaxis):  # The default labels of a log axis need mathtext.
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter("")
    figure.legend(left.lines, list(matrices), loc="outside right upper")
    return _svg(figure)


def in_best_plane(vectors_SxD: np.ndarray) -> np.ndarray:
    """Vectors in the plane through the origin that keeps most of them, [S, 2].

    The plane is spanned by their first two singular vectors, so two vectors keep their angle.
    """
    left, lengths, _ = np.linalg.svd(vectors_SxD, full_matrices=False)
    points = np.pad(left * lengths, ((0, 0), (0, 1)))[:, :2]
    return points * np.where(points[0] < 0, -1, 1)


def scaled_to_plane(vectors_SxD: np.ndarray) -> np.ndarray:
    """Classical multidimensional scaling: the points [S, 2] that best keep the vectors' distances.

    For Euclidean distances that is the best plane through the vectors' mean (Gower, 1966).
    """
    return in_best_plane(vectors_SxD - vectors_SxD.mean(axis=0))


@_drawing()
def arrows(matrices: Mapping[str, StyleMatrix]) -> bytes:
    """The styles' first eigenvectors as arrows, and beside them their second (figure 1)."""
    figure = Figure((_WIDTH, 4.2), layout="constrained")
    panels = figure.subplots(1, 2)
    for rank, (axes, title) in enumerate(zip(panels, ("First", "Second"), strict=True)):
        # A style of fewer directions than this gets no arrow.
        vectors = [matrix.eigenvectors[rank : rank + 1].sum(0) for matrix in matrices.values()]
        for n, point in enumerate(in_best_plane(np.array(vectors))):
            shape = {"arrowstyle": "-|>", "color": f"C{n}", "lw": 1.8, "shrinkA": 0, "shrinkB": 0}
            axes.annotate("", point, (0, 0), arrowprops=shape)
            axes.plot([], [], color=f"C{n}")
        turn = np.linspace(0, 2 * np.pi, 100)
        axes.plot(np.cos(turn), np.sin(turn), color="0.8", lw=0.8)
        axes.set(title=f"{title} eigenvectors", aspect="equal")
        axes.set_axis_off()
    figure.legend(panels[0].lines[:-1], list(matrices), loc="outside right upper")
    return _svg(figure)


def draw_heatmaps(panels: Iterable[Axes], blocks: Sequence[np.ndarray]) -> AxesImage:
    """Draws each block of eigenvectors [R, D] in a panel, on one colour scale. Returns an image."""
    limit = np.quantile(np.abs(np.concatenate(blocks)), 0.99)
    for axes, block_RxD in zip(panels, blocks, strict=True):
        rows, width = block_RxD.shape
        edges = (0.5, width + 0.5, max(rows, 1) + 0.5, 0.5)
        image = axes.imshow(
            block_RxD,
            "RdBu_r",
            aspect="auto",
            interpolation="none",
            extent=edges,
            clim=(-limit, limit),
        )
    return image


@_drawing()
def heatmaps(matrices: Mapping[str, StyleMatrix]) -> bytes:
    """The entries of each style's leading eigenvectors, on one colour scale (figure 2)."""
    blocks = [matrix.eigenvectors[:HEATMAP_ROWS] for matrix in matrices.values()]
    figure = Figure((_WIDTH, 0.5 + 1.7 * len(blocks)), layout="constrained")
    panels = figure.subplots(len(blocks), sharex=True, squeeze=False)[:, 0]
    image = draw_heatmaps(panels, blocks)
    for axes, name in zip(panels, matrices, strict=True):
        axes.set_title(name, loc="left")
        axes.set_ylabel("Rank")
    panels[-1].set_xlabel("Dimension")
    figure.colorbar(image, ax=panels[0], extend="both", pad=0.01, aspect=10)
    return _svg(figure)
