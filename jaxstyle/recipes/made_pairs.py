"""Making pairs for as long as there is time, on every host, and keeping them for a resumed run."""

import functools
import itertools
import json
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from jaxstyle.recipes.job import Job
from jaxstyle.runtime import hosts, storage
from jaxstyle.text.pairs import Pair
from jaxstyle.training import clock

_CHUNK = 1024  # Sentences of each direction between two looks at the clock.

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

    path = job.folder / f"{name}.json"
    if not hosts.first(path.exists):
        clock.say(f"Making {name} pairs, for up to {max(deadline.left(), 0):.0f} s.")
        rng, size = np.random.default_rng([job.seed, *name.encode()]), _CHUNK * hosts.count()
        pools = {way: [own[n] for n in rng.permutation(len(own))] for way, own in texts.items()}
        rows: list[Scored] = []
        for start in range(0, max(map(len, pools.values())), size):
            began = clock.now()
            for direction, pool in pools.items():
                own = functools.partial(work, hosts.share(pool[start : start + size]), direction)
                rows += itertools.chain(*hosts.gather(own))
            if deadline.left() < (clock.now() - began) / 2:
                break
        storage.write({path: json.dumps(rows)})
    return [(Pair(*pair), score) for pair, score in json.loads(hosts.first(path.read_bytes))]
