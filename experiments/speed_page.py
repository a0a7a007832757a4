"""The tables of docs/results/speed.md, from the result files."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from jaxstyle.evaluation.tables import grid

RESULTS = Path(__file__).parent / "results"

_SECTIONS = {
    "command line": ("command_line",),
    "rewriting": ("edit", "ns", "beam", "beside_t5"),
    "other work": ("text", "adding"),
    "each model": ("training_9k", "training_50k"),
}


def _result(name: str) -> Any:
    return json.loads((RESULTS / f"{name}.json").read_text("utf-8"))


def _cases(rows: Iterable[Mapping[str, Any]]) -> list[dict[str, str]]:
    """Columns that no row has are left out."""
    cells = [
        {
            "": row["case"],
            "Size": f"{row['size']:,}" if row["size"] else "",
            "Seconds": f"{row['seconds']:.2f}",
            "Of which compiling": f"{spent:.2f}" if (spent := row.get("compiling_seconds")) else "",
            "Programs": str(row["compilations"]),
            "Peak MiB": f"{row['peak_mib']:,}",
            "Peer / ours": f"{peer / row['seconds']:.1f}"
            if (peer := row.get("peer_seconds"))
            else "",
        }
        for row in rows
    ]
    used = [key for key in cells[0] if any(row[key] for row in cells)]
    return [{key: row[key] for key in used} for row in cells]


def _systems(results: Mapping[str, Any], heading: str, **columns: str) -> list[dict[str, str]]:
    return [
        {heading: name, **{title: f"{each[key]:.1f}" for key, title in columns.items()}}
        for name, each in results.items()
        if isinstance(each, dict)
    ]


def tables() -> dict[tuple[str, str], str]:
    """Each table by its page and its name."""
    features, speed = _result("suite")["features"], _result("speed")
    rows = {
        section: _cases(row for name in names for row in features.get(name, ()))
        for section, names in _SECTIONS.items()
    }
    rows["zen 3"] = _cases(row for own in _result("suite_zen3")["features"].values() for row in own)
    target = f"To {speed['training']['target_cross_entropy']:.2f} nats"
    rows["training"] = _systems(
        speed["training"], target, seconds_to_target="Seconds", times_ours="Times ours"
    )
    rows["transfer"] = _systems(
        _result("transfer_speed")["transfer"],
        "",
        sentences_a_second="Sentences a second",
        times_pytorch="Times PyTorch",
        percent_same_as_pytorch_float32="% the same",
    )
    rates = _result("adversarial_speed")["tokens_a_second"]
    ours = next(iter(rates.values()))
    rows["adversarial"] = [
        {"": name, "Tokens a second": f"{rate:,.0f}", "Time, against ours": f"{ours / rate:.2f}"}
        for name, rate in rates.items()
    ]
    return {("speed", name): grid(each, markdown=True) for name, each in rows.items()}
