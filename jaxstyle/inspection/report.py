"""One self-contained HTML page about a model. It holds no script."""

import base64
import html
import string
from importlib import resources

from jaxstyle.inspection import summary
from jaxstyle.inspection.geometry import StyleMatrix, style_matrices
from jaxstyle.model import Model
from jaxstyle.text.corpus import Corpus


def html_report(model: Model, corpus: Corpus | None = None) -> str:
    """The page. With a corpus, its sentences illustrate the directions, not the model's few."""
    from jaxstyle.inspection import figures  # Matplotlib is slow to import.

    matrices = style_matrices(model, corpus)
    package = resources.files("jaxstyle")
    return string.Template((package / "inspection/report.html").read_text("utf-8")).substitute(
        css=(package / "evaluation/page/report.css").read_text("utf-8"),
        tables="\n".join(
            f"<h2>{table.title}</h2>\n{_table(table)}" for table in summary.tables(model)
        ),
        spectra=_address(figures.spectra(matrices)),
        arrows=_address(figures.arrows(matrices)),
        heatmaps=_address(figures.heatmaps(matrices)),
        heatmap_rows=figures.HEATMAP_ROWS,
        directions="\n".join(_directions(name, matrix) for name, matrix in matrices.items()),
        settings=_table(summary.settings(model)),
    )


def _table(table: summary.Table) -> str:
    return f'<div class="scroll">{table.render("html")}</div>'


def _address(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"


def _directions(name: str, matrix: StyleMatrix) -> str:
    def cell(end: list[tuple[float, str]]) -> str:
        return "".join(f"<p><small>{z:+.1f}</small> {html.escape(text)}</p>" for z, text in end)

    rows = "\n".join(
        f"<tr><th>{rank} <small>{share:.1%}</small></th>"
        f"<td>{cell(low)}</td><td>{cell(high)}</td></tr>"
        for rank, (share, low, high) in enumerate(matrix.directions, start=1)
    )
    return (
        f"<h3>{html.escape(name)} <small>of {matrix.sentences:,} sentences</small></h3>\n"
        '<table class="ends"><tr><th>Direction</th><th>Low end</th><th>High end</th></tr>\n'
        f"{rows}</table>"
    )
