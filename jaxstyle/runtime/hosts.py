"""Several hosts that run one program, and what they agree on.

Every host must make the same calls here in the same order. So whatever can differ between hosts,
such as a clock, a cache or a file, is read through `first` before it decides anything. On one host
these are plain calls.
"""

import contextlib
import contextvars
import io
import itertools
import json
import os
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import jax
import numpy as np
from jax.experimental import multihost_utils

from jaxstyle.runtime.errors import UserError, unlogged

T = TypeVar("T")
S = TypeVar("S", list, range)

_CLUSTERS = ("slurm", "ompi", "gcetpu", "gketpu")  # JAX's names.
_PLACE = ("JAXSTYLE_COORDINATOR", "JAXSTYLE_HOSTS", "JAXSTYLE_HOST")
_GRACE_SECONDS = 15  # How long a host that has failed waits before it brings the others down.
_alone = contextvars.ContextVar("alone", default=False)


def count() -> int:
    return 1 if _alone.get() else jax.process_count()


def index() -> int:
    return 0 if _alone.get() else jax.process_index()


@contextlib.contextmanager
def joined() -> Iterator[None]:
    """Joins the hosts that the environment names, if any. Only the first keeps standard output."""
    options = _options()
    if not options:
        yield
        return
    jax.config.update("jax_enable_preemption_service", False)  # It would swallow SIGTERM.
    try:
        with unlogged("jax._src.clusters.cluster"):
            jax.distributed.initialize(**options, shutdown_timeout_seconds=_GRACE_SECONDS)
    except KeyError as error:
        raise UserError(
            f"The other hosts cannot be found from here, as {error.args[0]} is not set. Start the "
            "command with the cluster's launcher. Open MPI 5 also needs JAXSTYLE_COORDINATOR (the "
            "first host's ADDRESS:PORT)."
        ) from error
    except ValueError as error:
        raise UserError(f"The other hosts cannot be found from here: {error}") from error
    results = os.dup(1)
    os.dup2(2, 1)  # Gloo and NCCL announce themselves on standard output.
    _wait()  # CPU hosts have little time to connect, and are together now.
    with (
        open(
            os.devnull if index() else results, "w", 1, "utf-8", "backslashreplace", newline=""
        ) as out,
        contextlib.redirect_stdout(out),
    ):
        yield
    _wait()


def _options() -> dict[str, Any]:
    cluster = os.environ.get("JAXSTYLE_CLUSTER")
    address, hosts, host = place = [os.environ.get(name, "") for name in _PLACE]
    name, _, port = address.rpartition(":")
    addressed = name and port.isdecimal()
    coordinator: dict[str, Any] = {
        "coordinator_address": address or None,
        "coordinator_bind_address": address if name in ("127.0.0.1", "localhost") else None,
    }
    if cluster:
        if cluster not in _CLUSTERS or hosts or host or (address and not addressed):
            raise UserError(
                f"JAXSTYLE_CLUSTER is one of {', '.join(_CLUSTERS)}, and goes without "
                "JAXSTYLE_HOSTS and JAXSTYLE_HOST. JAXSTYLE_COORDINATOR, if set, is ADDRESS:PORT."
            )
        return coordinator | {"cluster_detection_method": cluster}
    if not any(place):
        return {}
    if not (addressed and hosts.isdecimal() and host.isdecimal() and int(host) < int(hosts)):
        raise UserError(
            "Set all of JAXSTYLE_COORDINATOR (the first host's ADDRESS:PORT), JAXSTYLE_HOSTS (how "
            "many there are) and JAXSTYLE_HOST (which this is, from 0)."
        )
    return coordinator | {
        "num_processes": int(hosts),
        "process_id": int(host),
        "cluster_detection_method": "deactivate",
    }


def first(work: Callable[[], T]) -> T:
    """Runs `work` on the first host while the others wait, and gives all its result as `gather`."""
    if count() == 1:
        return work()
    _wait()  # No host sees a file early.
    return _exchange(work if index() == 0 else lambda: None, _broadcast)[0]


def gather(work: Callable[[], T]) -> list[T]:
    """Runs `work` on each host, as if it were the only one, and gives all every result in order.

    A result is made of what JSON holds, bytes and NumPy arrays; tuples arrive as lists. A user's
    mistake or an OSError on any host is raised on all.
    """
    return [work()] if count() == 1 else _exchange(work, multihost_utils.process_allgather)


def share(items: S) -> S:
    """This host's consecutive part of the items."""
    return parts(items, count())[index()]


def parts(items: S, number: int) -> list[S]:
    edges = [len(items) * n // number for n in range(number + 1)]
    return [items[start:stop] for start, stop in itertools.pairwise(edges)]


def _wait() -> None:
    multihost_utils.sync_global_devices("jaxstyle")


def _broadcast(array: np.ndarray) -> np.ndarray:
    return multihost_utils.broadcast_one_to_all(array)[None]


def _exchange(work: Callable[[], Any], collective: Callable[[Any], np.ndarray]) -> list[Any]:
    before = _alone.set(True)
    try:
        message = {"result": work()}
    except (UserError, OSError) as error:
        message = {"error": str(error)}
    finally:
        _alone.reset(before)
    content = _packed(message)
    longest = int(collective(np.int32(len(content))).max())
    unit = max(1024, 1 << longest.bit_length() >> 2)  # Each size is compiled.
    rows = collective(np.frombuffer(content.ljust(longest + -longest % unit), np.int32))
    messages = [_unpacked(row.tobytes()) for row in rows]
    if errors := [each["error"] for each in messages if "error" in each]:
        raise UserError(errors[0])
    return [each["result"] for each in messages]


def _packed(message: Any) -> bytes:
    """A line of JSON, then the bytes and arrays that it points to. Devices would round float64."""
    tail = io.BytesIO()

    def append(value: Any) -> dict[str, Any]:
        start = tail.tell()
        if isinstance(value, bytes):
            return {"<bytes>": [start, tail.write(value)]}
        np.save(tail, value, allow_pickle=False)
        return {"<array>": start}

    return b"\n".join([json.dumps(message, default=append).encode(), tail.getvalue()])


def _unpacked(content: bytes) -> Any:
    """Nothing received is run."""
    line, _, rest = content.partition(b"\n")
    tail = io.BytesIO(rest)

    def fetch(fields: dict[str, Any]) -> Any:
        if "<bytes>" in fields:
            start, size = fields["<bytes>"]
            return rest[start : start + size]
        if "<array>" in fields:
            tail.seek(fields["<array>"])
            return np.load(tail)[()]
        return fields

    return json.loads(line, object_hook=fetch)
