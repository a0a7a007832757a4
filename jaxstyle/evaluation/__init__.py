"""Scoring of any system's outputs: see docs/evaluation.md."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jaxstyle.evaluation.judges import Judges
    from jaxstyle.evaluation.results import Evaluation
    from jaxstyle.evaluation.suite import evaluate

__all__ = ["Evaluation", "Judges", "evaluate"]
_HOMES = {"Evaluation": "results", "Judges": "judges", "evaluate": "suite"}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that tables and rating sheets do not wait for JAX."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
