"""An evaluation of made-up measures, for tests that need no judge."""

import numpy as np

from jaxstyle.evaluation import measures, results
from jaxstyle.evaluation.task import Direction

UP, DOWN = Direction("negative", "positive"), Direction("positive", "negative")
PARTS = ("joint_style", "joint_content", "joint_fluency")
JOINT = ("joint", *PARTS)
JUDGED = (*JOINT, "accuracy", "stale")
SIZE = 40

# The rewrites of "careful" that are not a plain flip, with the chance of each of PARTS.
FLAWED = {
    (UP, 1): ("the soup 1 was good good .", (0.9, 0.9, 0.3)),
    (DOWN, 3): ("the car 3 was bad .", (0.9, 0.1, 0.9)),
    (UP, 5): ("the soup 5 was awful .", (0.2, 0.9, 0.9)),
    (UP, 7): ("the soup 7 was bad .", (0.0, 1.0, 1.0)),
    (DOWN, 9): ("", (0.0, 0.0, 0.0)),
}


def evaluation(without=(), resamples=20, extra="", directions=(UP, DOWN)):
    """Two systems and a copy. `extra` ends every text and name that a user could give."""
    words = {UP: ("bad", "good"), DOWN: ("good", "bad")}
    sources, rows = {}, {f"hasty{extra}": {}, f"careful{extra}": {}, "(copy)": {}}
    hasty, careful, copy = rows.values()
    for direction in directions:
        old, new = words[direction]
        key = Direction(*(style + extra for style in direction))
        sources[key] = [f"the soup {n} was {old} .{extra}" for n in range(SIZE)]
        chances = (0.95, 0.95, 0.95) if direction == UP else (0.95, 0.4, 0.95)
        hasty[key] = [(f"so {new} !", chances)] * SIZE
        flips = [(f"the soup {n} was {new} .", (0.9, 0.9, 0.9)) for n in range(SIZE)]
        careful[key] = [FLAWED.get((direction, n), flip) for n, flip in enumerate(flips)]
        copy[key] = [(each.removesuffix(extra), (0.0, 1.0, 1.0)) for each in sources[key]]
    outputs = {
        name: {key: [text and text + extra for text, _ in each] for key, each in own.items()}
        for name, own in rows.items()
    }
    measured = {
        name: {
            key: _measures(sources[key], outputs[name][key], [row[1] for row in each], without)
            for key, each in own.items()
        }
        for name, own in rows.items()
    }
    against = next(iter(rows))
    systems = results.summarize(measured, against, resamples, seed=0)
    summary = {
        "split": "dev",
        "sentences": {str(key): SIZE for key in sources},
        "references": 0,
        "judges": {"id": None} | ({"unranked": "It is made up."} if "joint" in without else {}),
        "bootstrap": {"resamples": resamples, "seed": 0, "against": against},
        "signatures": {name: f"{name}|made-up{extra}" for name in systems[against]["scores"]},
        "baselines": ["(copy)"],
        "systems": systems,
    }
    return results.Evaluation(summary, sources, outputs, measured)


def _measures(sources, outputs, chances, without):
    parts_3xN = np.array(chances).T
    found = measures.by_words(sources, outputs, []) | dict(zip(PARTS, parts_3xN, strict=True))
    found["joint"], found["accuracy"] = parts_3xN.prod(axis=0), parts_3xN[0] > 0.5
    found["stale"] = np.zeros(len(sources))
    return {name: values_N for name, values_N in found.items() if name not in without}
