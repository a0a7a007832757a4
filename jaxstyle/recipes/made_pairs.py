"""Making pairs for as long as there is time, on every host, and keeping them for a resumed run."""

import functools
import itertools
import json
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from jaxstyle.recipes.job import Job
from jaxstyle.runtime import hosts, storage
from jaxstyle.text.pairs import Pair
from jaxstyle.training import clock

_FIRST_ROUND, _ROUND = 128, 2048  # A host's sentences between two looks at the clock.

Scored = tuple[Pair, float]
Make = Callable[[list[str], str, str], list[Scored]]  # From texts, their style and a target.


def made(
    job: Job,
    name: str,
    texts: Mapping[tuple[str, str], Sequence[str]],
    make: Make,
    deadline: clock.Deadline,
) -> list[Scored]:
    """What `make` gives for chunks of each direction's texts, drawn at random."""

    def work(some: list[str], direction: tuple[str, str]) -> list[Scored]:
        return make(some, *direction) if some else []

    path, state = job.folder / f"{name}.json", {"taken": 0, "whole": False, "rows": []}
    kept: Any = json.loads(hosts.first(path.read_bytes)) if hosts.first(path.exists) else state
    rng, share = np.random.default_rng([job.seed, *name.encode()]), hosts.count() / len(texts)
    pools = {way: [own[n] for n in rng.permutation(len(own))] for way, own in texts.items()}
    size = math.ceil(_FIRST_ROUND * share)
    if not kept["whole"]:
        clock.say(f"Making {name} pairs, for up to {max(deadline.left(), 0):.0f} s.")
    while not kept["whole"]:
        began = clock.now()
        for direction, pool in pools.items():
            own = hosts.share(pool[kept["taken"] : kept["taken"] + size])
            kept["rows"] += itertools.chain(*hosts.gather(functools.partial(work, own, direction)))
        kept["taken"] += size
        fitting = size * deadline.left() / max(clock.now() - began, 1e-3)
        size = math.ceil(min(4 * size, _ROUND * share, fitting))
        kept["whole"] = size < _FIRST_ROUND * share or kept["taken"] >= max(
            map(len, pools.values())
        )
        storage.write({path: json.dumps(kept)})
    return [(Pair(*pair), score) for pair, score in kept["rows"]]
