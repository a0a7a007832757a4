"""Runs a method over whole texts, on every host and device."""

import contextlib
import gc
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from jaxstyle.methods import guard
from jaxstyle.methods.interface import Method, Options
from jaxstyle.methods.results import Brief, Rewrite, result
from jaxstyle.runtime import devices, hosts
from jaxstyle.runtime.errors import Unavailable

_CHUNK = 4096  # Pieces rewritten together, which bounds the memory.


def rewrite(
    method: Method,
    texts: list[str],
    brief: Brief,
    options: Options,
    patterns: Sequence[re.Pattern[str]] | None,
) -> list[Rewrite]:
    """Each text's result. With `patterns` of None, nothing is protected."""

    def work(part: list[str]) -> list[Rewrite]:
        results = []
        for chunk in _chunks(part, method.max_tokens, patterns):
            pieces = [piece for _, own in chunk for piece in own]
            outcomes = iter(guard.rewrite(method, pieces, brief.moves, options))
            for raw, own in chunk:
                results.append(result(raw, own, [next(outcomes) for _ in own], brief))
        return results

    return _shared(work, texts)


def unavailable(method: Method) -> str | None:
    """Opens a method on every host. If any cannot have what it needs, all are told why."""

    def opened() -> str | None:
        try:
            method.open()
        except Unavailable as error:
            return str(error)
        return None

    return next(filter(None, hosts.gather(opened)), None)


def classify(method: Method, texts: list[str], styles: tuple[str, ...]) -> list[str]:
    """Each text's likeliest style, by all of its sentences."""
    found = []
    for chunk in _chunks(texts, method.max_tokens, ()):
        sentences = [piece.sentence for _, own in chunk for piece in own]
        totals_NxS = np.zeros((len(chunk), len(styles)))
        if sentences:
            owners = np.repeat(np.arange(len(chunk)), [len(own) for _, own in chunk])
            np.add.at(totals_NxS, owners, method.classify(sentences, styles))
        found += [styles[n] for n in totals_NxS.argmax(1).tolist()]
    return found


def _chunks(
    texts: Iterable[str], max_tokens: int, patterns: Sequence[re.Pattern[str]] | None
) -> Iterator[list[tuple[str, list[guard.Piece]]]]:
    chunk, size = [], 0
    for raw in texts:
        chunk.append((raw, guard.pieces(raw, max_tokens, patterns)))
        size += len(chunk[-1][1])
        if size >= _CHUNK:
            yield chunk
            chunk, size = [], 0
    yield chunk


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """Tokens and edits form no cycles, and searching them for some took a third of NS's time."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


@_collector_paused()
def _shared(work: Callable[[list[str]], list[Rewrite]], texts: list[str]) -> list[Rewrite]:
    """Every host is given all of the texts, works on its share, and gets all of the results."""
    own = hosts.share(texts)
    if hosts.count() == 1:
        return devices.over_devices(work, own)
    parts = hosts.gather(lambda: [vars(each) for each in devices.over_devices(work, own)])
    return list(map(Rewrite.from_json, itertools.chain(*parts)))
