"""A model's styles, data, quality and settings as tables, for a terminal or a page."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from tabulate import tabulate

from jaxstyle.inspection.geometry import distances, style_names
from jaxstyle.methods import outlook
from jaxstyle.model import Model

_RETIRED = (
    "accuracy",
    "judge accuracy",
)  # An older bundle's, which counted wrong rewrites as hits.
_PERCENT = (outlook.RIGHT, outlook.WRONG, outlook.FAILED, "recognised", "unknown words")


class Table(NamedTuple):
    title: str
    rows: list[list[str]]
    headers: tuple[str, ...] = ()

    def render(self, form: str) -> str:
        """In one of tabulate's formats; its "html" escapes the cells."""
        return str(tabulate(self.rows, self.headers, form, disable_numparse=True))


def describe(model: Model) -> str:
    """What `jaxstyle inspect` prints."""
    return "\n\n".join(
        f"{table.title}\n" + "\n".join(f"  {line}" for line in table.render("plain").splitlines())
        for table in tables(model)
    )


def tables(model: Model) -> list[Table]:
    """Those that the model has something for."""
    quality = {name: value for name, value in model.quality.items() if name not in _RETIRED}
    samples = [[s["to"], s["source"], outlook.shown(s)] for s in quality.pop("samples", [])]
    added = {name: _figures(own) for name, own in quality.pop("added", {}).items()}
    found = [
        Table("Quality on dev", list(_flattened(_figures(quality)))),
        Table("Quality of added styles, on held-out examples", list(_flattened(added))),
        _styles(model),
        Table("Model", list(_flattened(_facts(model)))),
        Table("Sample rewrites", samples, ("To", "Source", "Rewrite")),
    ]
    if names := style_names(model):
        rows = [[names[n], *(f"{d:.2f}" for d in row)] for n, row in enumerate(distances(model))]
        found.append(Table("Distances between styles (2-Wasserstein)", rows, ("", *names)))
    return [table for table in found if table.rows]


def settings(model: Model) -> Table:
    """How the model was trained."""
    own = {name: value for name, value in model.settings.items() if name != "data"}
    return Table("Settings", list(_flattened(own)))


def _figures(figures: Mapping[str, Any]) -> dict[str, Any]:
    return {outlook.RIGHT: "not measured"} | {
        name: f"{value:.0f}%" if name in _PERCENT and isinstance(value, float) else value
        for name, value in figures.items()
    }


def _data(model: Model) -> Mapping[str, Any]:
    data = model.settings.get("data")
    return data if isinstance(data, Mapping) else {}


def _styles(model: Model) -> Table:
    sizes = {name: _text(size) for name, size in _data(model).get("sentences", {}).items()}
    sizes |= dict.fromkeys(model.added, "added from examples")
    rows = [
        [attribute, name, sizes.get(name, "unknown")]
        for attribute, names in model.attributes.items()
        for name in names
    ]
    return Table("Styles", rows, ("Attribute", "Style", "Training sentences"))


def _facts(model: Model) -> dict[str, Any]:
    return {
        "methods": list(model.methods),
        **{name: method.facts() for name, method in model.methods.items()},
        "data digest": _data(model).get("digest", "unknown")[:16],
    }


def _flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[list[str]]:
    for name, value in values.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name} ")
        else:
            yield [f"{prefix}{name}", _text(value)]


def _text(value: Any) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:.1f}" if abs(value) >= 10 else f"{value:.3g}"
        case list() | tuple():
            return ", ".join(map(_text, value))
    return str(value)
