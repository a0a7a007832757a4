"""What a model knows: its styles, data and quality as text, and its style matrices as a page."""

from jaxstyle.inspection.geometry import Direction, StyleMatrix, distances, style_matrices
from jaxstyle.inspection.report import html_report
from jaxstyle.inspection.summary import describe

__all__ = ["Direction", "StyleMatrix", "describe", "distances", "html_report", "style_matrices"]
