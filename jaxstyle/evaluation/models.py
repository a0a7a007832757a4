"""A model as a system: the directions that it can go in, and its rewrites as a user gets them."""

import itertools
from collections.abc import Mapping
from typing import Any, NamedTuple

from jaxstyle.evaluation.task import Direction, Task
from jaxstyle.methods import gate
from jaxstyle.model import Model
from jaxstyle.runtime.errors import Unavailable, UserError
from jaxstyle.text.files.records import fold


class Contestant(NamedTuple):
    """A model with its name. `aliases` gives its names for the data's styles, if it has them."""

    name: str
    model: Model
    aliases: Mapping[str, str]

    def has(self, style: str) -> bool:
        return fold(style) in map(fold, itertools.chain(*self.model.attributes.values()))

    def obstacle(self, direction: Direction) -> str | None:
        """Why it cannot go in a direction, if it cannot."""
        source, target = self._own(direction)
        for style, other in ((source, target), (target, source)):
            if not self.has(style):
                return self._lacks(style, other)
        try:
            self.model.method_for(target, source)
        except Unavailable:
            raise
        except UserError as error:
            return f"{self.name}: {error}"
        return None

    def rewrite(
        self, task: Task, **options: Any
    ) -> tuple[dict[Direction, list[str]], dict[str, dict[str, Any]]]:
        """Its rewrites of the raw sources, and how many sentences failed in each direction."""
        outputs, failures = {}, {}
        for direction, texts in task.raw_sources.items():
            source, target = self._own(direction)
            results = self.model.rewrite(texts, target, source=source, **options)
            statuses = [sentence.status for result in results for sentence in result.sentences]
            outputs[direction], method = [result.text for result in results], results[0].method
            failures[str(direction)] = {
                "method": method,
                "min_quality": options.get("min_quality", gate.of(method).min_quality),
                "sentences": len(statuses),
                "failed": statuses.count("failed"),
            }
        return outputs, failures

    def _own(self, direction: Direction) -> Direction:
        known = {fold(style): own for style, own in self.aliases.items() if self.has(own)}
        return Direction(*(known.get(fold(style), style) for style in direction))

    def _lacks(self, style: str, other: str) -> str:
        groups = self.model.attributes.values()
        beside = [
            each
            for styles in groups
            for each in styles
            if fold(other) in map(fold, styles) and fold(each) != fold(other)
        ]
        guess = beside[0] if len(beside) == 1 else "NAME"
        return (
            f"{self.name} has no style {style!r}. It has: {', '.join(itertools.chain(*groups))}. "
            f"If one of them is meant, say so: --model_style={style}={guess}"
        )
