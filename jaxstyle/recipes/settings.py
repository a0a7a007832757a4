"""Settings are dataclasses that extend one another: flags, then training, then architecture."""

import dataclasses
from typing import Any, TypeVar

T = TypeVar("T")


def part(settings: Any, kind: type[T]) -> T:
    """The settings that belong to one of their base classes."""
    names = [field.name for field in dataclasses.fields(kind) if field.init]  # type: ignore[arg-type]
    return kind(**{name: getattr(settings, name) for name in names})
