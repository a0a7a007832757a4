"""The time and memory of a new Python process."""

import os
import subprocess
import sys
import time

from jaxstyle.errors import UserError


def measure(arguments: list[str], environment: dict[str, str]) -> dict[str, float]:
    start = time.monotonic()
    command = [sys.executable, *arguments]
    with subprocess.Popen(
        command, env=os.environ | environment, stdout=subprocess.DEVNULL
    ) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise UserError(f"This failed: {' '.join(command)}")
    return {
        "seconds": round(time.monotonic() - start, 2),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_mib": round(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)),
    }
