"""From a method's evidence to the chance that a reader accepts its rewrite.

The chance is logistic in the evidence. `experiments.starter.calibrate` fits the weights on blind
verdicts, and writes them to gates.json.
"""

import functools
import importlib.resources
import json
import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from jaxstyle.methods.interface import Evidence

UNMADE: Evidence = {"certain": -math.inf}  # Of a move that was needed, or may be, and is not made.
GIVEN: Evidence = {"certain": math.inf}  # Of a move that the user says is not needed.
_BORROWED = {"adversarial": "ns"}  # The starter has no such method, and its evidence is the same.


class Gate(NamedTuple):
    """The weight of each figure, and the quality below which a rewrite fails."""

    weights: Mapping[str, float]
    min_quality: float

    def quality(self, moves: Iterable[Evidence]) -> float:
        """The chance that every move is right."""
        return math.prod(map(self._chance, moves))

    def _chance(self, evidence: Evidence) -> float:
        logit = evidence.get("certain") or sum(
            self.weights.get(name, 0.0) * value for name, value in evidence.items()
        )
        return (1 + math.tanh(logit / 2)) / 2


@functools.cache
def of(method: str) -> Gate:
    gates = json.loads(importlib.resources.files(__package__).joinpath("gates.json").read_bytes())
    return Gate(**gates[_BORROWED.get(method, method)])


def log_odds(log_chance: float, most: float = 6.0) -> float:
    """As evidence: past `most` either way, more certainty tells nothing more."""
    chance = min(max(math.exp(log_chance), 1e-9), 1 - 1e-9)
    return min(max(math.log(chance / (1 - chance)), -most), most)
