"""A benchmark's result file, with the machine that it ran on."""

import json
import os
import pathlib
import platform
import re
from importlib import metadata
from typing import Any

import jax

from experiments import binary


def write(path: os.PathLike[str] | str, results: dict[str, Any]) -> str:
    info = pathlib.Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    installed: dict[str, str] = {each.name: each.version for each in metadata.distributions()}
    machine: dict[str, Any] = {
        "processor": name[1] if name else platform.processor(),
        "cores": os.cpu_count(),
        "device": jax.devices()[0].device_kind,
        **{name: installed[name] for name in ("jax", "numpy", "torch") if name in installed},
    }
    exact = json.dumps({"machine": machine, **results})
    text = json.dumps(json.loads(exact, parse_float=lambda x: round(float(x), 4)), indent=2) + "\n"
    binary.write(path, text)
    return text
