"""The time, memory and compilations of a new Python process."""

import os
import resource
import subprocess
import sys
import tempfile
import time

from jaxstyle.runtime.errors import UserError


def peak_mib(usage: resource.struct_rusage) -> int:
    return round(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def measure(arguments: list[str], environment: dict[str, str]) -> dict[str, float]:
    """A program that is read from the compilation cache counts as a compilation."""
    command, environment = [sys.executable, *arguments], environment | {"JAX_LOG_COMPILES": "1"}
    with tempfile.TemporaryFile("w+") as log:
        start = time.monotonic()
        with subprocess.Popen(
            command, env=os.environ | environment, stdout=subprocess.DEVNULL, stderr=log
        ) as child:
            _, status, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - start
        log.seek(0)
        said = log.read()
    if status:
        raise UserError(f"{said[-2000:]}\nThis failed: {' '.join(command)}")
    compilations = said.count("Finished XLA compilation")
    return {"seconds": seconds, "compilations": compilations, "peak_mib": peak_mib(usage)}
