"""What a search tells of whether its rewrite is right. It takes no further pass of the network."""

import math

from jaxstyle.methods import gate
from jaxstyle.methods.interface import Evidence
from jaxstyle.methods.seq2seq.attempts import Attempt
from jaxstyle.methods.seq2seq.script import NONE


def _doubt(log_chance: float) -> float:
    """On a scale that tells 0.99 from 0.9 as well as 0.1 from 0.001."""
    return math.log(0.01 - min(log_chance, 0.0))


def of_rewrite(attempt: Attempt, before: float, after: float) -> Evidence:
    """`before` and `after` are the classifier's log-probabilities of the target style."""
    _, source, found = attempt
    steps = list(zip(found.actions, found.log_chances, strict=True))
    words = [chance for action, chance in steps if action.written != NONE]
    spans = [chance for action, chance in steps if action.starts != NONE]
    taken = sum(action.stops - action.starts for action in found.actions)
    return {
        "changed": 1.0,
        "doubt": _doubt(found.log_chance),
        "doubt of words": _doubt(sum(words)),
        "doubt of spans": _doubt(sum(spans)),
        "doubt of the end": _doubt(found.log_chances[-1]),
        "surprise of words": min(-sum(words), 12.0),
        "surprise of spans": min(-sum(spans), 6.0),
        "spans": math.log(len(spans)),
        "written": math.log1p(len(words)),
        "taken": math.log1p(taken),
        "length": math.log(len(source.tokens)),
        "confidence before": gate.log_odds(before),
        "confidence": gate.log_odds(after),
    }


def of_leaving(attempt: Attempt, before: float) -> Evidence:
    return {
        "left": 1.0,
        "left: doubt": _doubt(attempt.found.log_chance),
        "left: confidence": gate.log_odds(before),
    }
