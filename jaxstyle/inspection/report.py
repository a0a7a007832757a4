"""One self-contained HTML page about a model. It holds no script."""

import base64
import html
import string
from importlib import resources

from jaxstyle.inspection import summary
from jaxstyle.inspection.geometry import StyleMatrix, style_matrices, style_names
from jaxstyle.model import Model
from jaxstyle.text.corpus import Corpus

_NO_MATRICES = (
    "<h2>Style matrices</h2>\n<p>This model has none to draw: they belong to the ns method, which "
    "<code>jaxstyle train --method=ns</code> trains.</p>"
)
_NO_SENTENCES = (
    "<p>The model holds no sentences of this style. To see some here, give "
    "<code>jaxstyle inspect</code> the data, with <code>--data</code> or <code>--style</code> "
    "as in training.</p>"
)


def html_report(model: Model, corpus: Corpus | None = None) -> str:
    """The page. Its sentences are the corpus's, or else any that the model has kept."""
    return _template("report.html").substitute(
        css=(resources.files("jaxstyle") / "evaluation/page/report.css").read_text("utf-8"),
        tables="\n".join(
            f"<h2>{table.title}</h2>\n{_table(table)}" for table in summary.tables(model)
        ),
        matrices=_matrices(style_matrices(model, corpus)) if style_names(model) else _NO_MATRICES,
        settings=_table(summary.settings(model)),
    )


def _matrices(matrices: dict[str, StyleMatrix]) -> str:
    from jaxstyle.inspection import figures  # Matplotlib is slow to import.

    return _template("matrices.html").substitute(
        spectra=_address(figures.spectra(matrices)),
        arrows=_address(figures.arrows(matrices)),
        heatmaps=_address(figures.heatmaps(matrices)),
        heatmap_rows=figures.HEATMAP_ROWS,
        directions="\n".join(_directions(name, matrix) for name, matrix in matrices.items()),
    )


def _template(name: str) -> string.Template:
    return string.Template((resources.files("jaxstyle.inspection") / name).read_text("utf-8"))


def _table(table: summary.Table) -> str:
    return f'<div class="scroll">{table.render("html")}</div>'


def _address(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"


def _directions(name: str, matrix: StyleMatrix) -> str:
    def cell(end: list[tuple[float, str]]) -> str:
        return "".join(f"<p><small>{z:+.1f}</small> {html.escape(text)}</p>" for z, text in end)

    if not matrix.sentences:
        return f"<h3>{html.escape(name)}</h3>\n{_NO_SENTENCES}"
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
