"""A stored model's methods, each read from its part of the bundle when it is first used."""

from collections.abc import Iterator, Mapping
from typing import Any

from jaxstyle.methods import METHODS, checks, method_class
from jaxstyle.methods.interface import Method
from jaxstyle.methods.words import WordMethod
from jaxstyle.runtime import bundle


class StoredMethods(Mapping[str, Method]):
    def __init__(self, stored: bundle.Bundle) -> None:
        if not stored.parts or stored.parts.keys() - METHODS.keys():
            raise ValueError(f"its methods are {list(stored.parts)}")
        checks.description(stored.description)
        self._stored = stored
        self._read: dict[str, Method] = {}

    def __getitem__(self, name: str) -> Method:
        if name not in self._read:
            settings = self._stored.parts[name].settings
            with bundle.checked(self._stored.folder):
                kind, arrays = method_class(name), self._stored.arrays(name)
                checks.numbers(settings, arrays)
                if issubclass(kind, WordMethod):
                    checks.word_settings(settings, self._stored.description)
                self._read[name] = kind.restored(settings, arrays)
        return self._read[name]

    def __contains__(self, name: object) -> bool:
        return name in self._stored.parts

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored.parts)

    def __len__(self) -> int:
        return len(self._stored.parts)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy stands alone, wherever it is sent."""
        return dict, (dict(self),)
