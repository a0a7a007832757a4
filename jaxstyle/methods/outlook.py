"""What to expect of a model, from its rewrites of held-out sentences that all needed a change."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from jaxstyle.methods.interface import Method
from jaxstyle.methods.results import Rewrite
from jaxstyle.methods.words import WordMethod
from jaxstyle.text import tokens

RIGHT, WRONG, FAILED = "expected right", "expected wrong", "failed"
_LEAST_RIGHT = 100 / 3


def shares(results: Sequence[Rewrite]) -> dict[str, float]:
    """Percentages of all sources. A text with a failed sentence has failed."""
    qualities = [each.quality for each in results if each.status == "rewritten"]
    right, done = 100 * sum(qualities) / len(results), 100 * len(qualities) / len(results)
    return {RIGHT: right, WRONG: done - right, FAILED: 100 - done}


def unknown(method: Method, texts: Iterable[str]) -> list[bool]:
    """For each word, whether the method lacks it; nothing for a method that can spell any."""
    if not isinstance(method, WordMethod):
        return []
    return [word not in method.vocabulary for text in texts for word in tokens.words(text)]


def is_poor(figures: Mapping[str, float]) -> bool:
    return figures[RIGHT] < max(_LEAST_RIGHT, figures[WRONG])


def sample(source: str, result: Rewrite) -> dict[str, str]:
    return {"to": result.to, "source": source, "rewrite": result.text, "status": result.status}


def shown(sample: Mapping[str, str]) -> str:
    """A sample's rewrite, with a failure marked as one."""
    marked = {"failed": "(failed)", "partial": f"{sample['rewrite']} (failed in part)"}
    return marked.get(sample.get("status", ""), sample["rewrite"])


def headline(figures: Mapping[str, Any]) -> str:
    return (
        f"Expected right: {figures[RIGHT]:.0f}% of {figures['sentences']:,} held-out sentences. "
        f"Expected wrong: {figures[WRONG]:.0f}%. Failed: {figures[FAILED]:.0f}%."
    )


def listed(samples: Iterable[Mapping[str, str]]) -> list[str]:
    """Two lines for each sample."""
    lines = []
    for each in samples:
        label = f"to {each['to']}: "
        lines += [f"  {' ' * len(label)}{each['source']}", f"  {label}{shown(each)}"]
    return lines
