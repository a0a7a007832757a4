"""The time, memory and compilations of a new Python process."""

import os
import subprocess
import sys

from jaxstyle.runtime.errors import UserError

# A child's peak starts from its parent's, even after exec. So the parent is this bare interpreter,
# which is smaller than any command.
_LAUNCHER = """
import os, sys, time
start, silent = time.monotonic(), [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=silent)
_, status, usage = os.wait4(child, 0)
print(time.monotonic() - start, usage.ru_maxrss)
sys.exit(bool(status))
"""


def mib(maxrss: int) -> int:
    return round(maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def run(arguments: list[str], environment: dict[str, str]) -> tuple[dict[str, float], str]:
    """The process's seconds and its own peak, and what it wrote to standard error."""
    command = [sys.executable, *arguments]
    launch = [sys.executable, "-I", "-S", "-c", _LAUNCHER, *command]
    done = subprocess.run(launch, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        raise UserError(f"{done.stderr[-2000:]}\nThis failed: {' '.join(command)}")
    seconds, maxrss = done.stdout.split()
    return {"seconds": float(seconds), "peak_mib": mib(int(maxrss))}, done.stderr


def measure(arguments: list[str], environment: dict[str, str]) -> dict[str, float]:
    """A program that is read from the compilation cache counts as a compilation."""
    figures, said = run(arguments, environment | {"JAX_LOG_COMPILES": "1"})
    return figures | {"compilations": said.count("Finished XLA compilation")}
