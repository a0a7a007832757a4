"""Agreement between raters."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence


def krippendorff_alpha(units: Iterable[Sequence[Hashable]]) -> float | None:
    """Krippendorff's alpha for nominal answers: 1 - observed / expected disagreement.

    A unit is the answers that one item got, from any number of raters. Returns None where alpha
    is undefined: no item was rated twice, or all the answers are the same.
    """
    observed = 0.0
    everywhere: Counter[Hashable] = Counter()
    for answers in units:
        if len(answers) > 1:
            observed += _disagreement(Counter(answers))
            everywhere.update(answers)
    return 1 - observed / _disagreement(everywhere) if len(everywhere) > 1 else None


def _disagreement(answers: Counter[Hashable]) -> float:
    """The ordered pairs of answers that differ, each weighing 1 / (answers - 1)."""
    total = answers.total()
    return (total**2 - sum(count**2 for count in answers.values())) / (total - 1)
