"""A run's progress, and what ends it early: a deadline or a signal. All hosts decide alike."""

import contextlib
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import tqdm

from jaxstyle.runtime import hosts


def now() -> float:
    """Seconds by the first host's clock."""
    return hosts.first(time.monotonic)


def say(message: str) -> None:
    """Writes progress, once for all hosts and clear of any progress bar."""
    if hosts.index() == 0:
        tqdm.tqdm.write(message, file=sys.stderr)


def progress(name: str, done: int, total: int) -> tqdm.tqdm:
    interval = 0.5 if sys.stderr.isatty() else 30
    return tqdm.tqdm(
        desc=name, total=total, initial=done, mininterval=interval, disable=hosts.index() > 0
    )


class Deadline(NamedTuple):
    """A time on the clock of `now`."""

    at: float

    @classmethod
    def after(cls, seconds: float, start: float | None = None) -> "Deadline":
        """That long from now, or from an earlier reading of `time.monotonic`."""
        return cls(seconds + (now() if start is None else hosts.first(lambda: start)))

    def left(self) -> float:
        """In seconds; below 0 once it has passed."""
        return self.at - now()

    def earlier(self, seconds: float) -> "Deadline":
        return Deadline(self.at - seconds)

    def part(self, share: float) -> "Deadline":
        """The end of the first `share` of the time that is left."""
        return self.earlier((1 - share) * max(self.left(), 0))


@contextlib.contextmanager
def signals_held() -> Iterator[Callable[[Callable[[], None]], None]]:
    """Holds back Ctrl-C and SIGTERM, and gives a function to call wherever it is safe to stop.

    If any host has had a signal, that function runs its argument, then lets the signal take its
    usual course on every host. A second signal is not held.
    """
    held: list[int] = []
    usual: dict[int, Any] = {}
    if threading.current_thread() is threading.main_thread():
        usual = {n: signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM)}
        usual = {
            n: handler for n, handler in usual.items() if handler not in (None, signal.SIG_IGN)
        }

    def release() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def hold(number: int, _: object) -> None:
        held.append(number)
        release()

    def stop_here(before: Callable[[], None]) -> None:
        if number := max(hosts.gather(lambda: max(held, default=0))):
            release()
            held.clear()
            before()
            signal.raise_signal(number)

    for number in usual:
        signal.signal(number, hold)
    try:
        yield stop_here
    finally:
        release()
        if held:
            signal.raise_signal(held[0])
