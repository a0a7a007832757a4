"""A model: raw text in, rewritten raw text out."""

import dataclasses
import functools
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

from jaxstyle.methods import METHODS, adding, gate, moves, rewriting
from jaxstyle.methods.interface import Method, Move, Options
from jaxstyle.methods.parts import StoredMethods
from jaxstyle.methods.results import Brief, Rewrite
from jaxstyle.methods.targets import each_to_its_own, flipped, opposites
from jaxstyle.runtime import bundle
from jaxstyle.runtime.errors import Unavailable, UserError
from jaxstyle.text import protection
from jaxstyle.text.texts import checked

MAX_BEAM = 64
MAX_STRENGTH = 10


@dataclasses.dataclass(frozen=True, eq=False)
class Model:
    """Styles, and the trained methods that rewrite text between them.

    Attributes:
        attributes: The styles of each attribute.
        settings: What it was trained on, and how.
        quality: What was measured on dev after training and, under "added", on held-out examples.
        examples: A few training sentences of each style, if it was asked to keep them.
        added: The styles that `add_style` gave it.
    """

    attributes: Mapping[str, tuple[str, ...]]
    methods: Mapping[str, Method]
    settings: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    quality: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    examples: Mapping[str, list[str]] = dataclasses.field(default_factory=dict)
    added: tuple[str, ...] = ()

    def transfer(
        self, texts: Iterable[str], to: str | Sequence[str] | None = None, **options: Any
    ) -> list[str]:
        """The texts in another style. The options are those of `rewrite`."""
        return [result.text for result in self.rewrite(texts, to, **options)]

    def rewrite(
        self,
        texts: Iterable[str],
        to: str | Sequence[str] | None = None,
        *,
        flip: str | None = None,
        targets: Iterable[str] | None = None,
        source: str | Sequence[str] | None = None,
        method: str | None = None,
        strength: float = 1.0,
        beam: int = 1,
        n_best: int = 0,
        min_quality: float | None = None,
        protect: protection.Patterns | Literal[False] = None,
    ) -> list[Rewrite]:
        """Rewrites texts, and tells what changed. Hosts and their devices each take a part.

        Args:
            texts: Raw text, of any number of sentences each.
            to: The target style, or one for each of several attributes: "positive,past".
            flip: In its place, an attribute of two styles. Each text goes to the one that it lacks.
            targets: In its place, each text's own target.
            source: The style that the texts are in. By default each sentence's is inferred.
            method: One of the model's methods. By default the first that can write `to`.
            strength: Above 1 favours style, below 1 content; 0 changes nothing.
            beam: The beam width, for a method that has one.
            n_best: How many rewrites to list as alternatives.
            min_quality: A sentence whose rewrite is less likely than this to be right stays as it
                is, and has failed. By default the method's own; 0 lets every rewrite through.
            protect: A regular expression, or several, whose matches stay as they are, as names,
                numbers, addresses and markup do. False protects nothing, to score a bare method.
        """
        texts = checked(texts)
        if not 0 <= strength <= MAX_STRENGTH:
            raise UserError(f"The strength must be from 0 to {MAX_STRENGTH}, but is {strength}.")
        if not (1 <= beam <= MAX_BEAM and 0 <= n_best <= MAX_BEAM):
            raise UserError(f"The beam must be from 1, and n_best from 0, to {MAX_BEAM}.")
        if min_quality is not None and not 0 <= min_quality <= 1:
            raise UserError(f"min_quality must be from 0 to 1, but is {min_quality}.")
        if sum(each is not None for each in (to, flip, targets)) != 1:
            raise UserError("Give one of to, flip and targets.")
        options = Options(strength, beam, max(n_best, 1), adding.profiles(self))
        patterns = None if protect is False else protection.compiled(protect)

        def towards(texts: list[str], to: moves.Names) -> list[Rewrite]:
            name = self.method_for(to, source, method)
            chosen, bar = self.methods[name], gate.of(name)
            for option, asked in {"strength": strength not in (0, 1), "beam": beam != 1}.items():
                if asked and option not in chosen.options:
                    raise UserError(f"The {name} method has no {option} to set.")
            bar = bar if min_quality is None else bar._replace(min_quality=min_quality)
            brief = Brief(name, moves.between(self.attributes, source, to), bar, n_best)
            return rewriting.rewrite(chosen, texts, brief, options, patterns)

        if to is not None:
            return towards(texts, to)
        self._names(method)
        if targets is not None:
            return each_to_its_own(towards, texts, checked(targets, "target"))
        if source is not None:
            raise UserError("A flip finds each text's style. If all have one, name the target.")
        other = opposites(self.attributes, str(flip))
        for style in other:
            towards([], style)
        return flipped(towards, texts, self.classify(texts, style, method), other)

    def classify(self, texts: Iterable[str], like: str, method: str | None = None) -> list[str]:
        """Each text's likeliest style, among those of the attribute that has the style `like`."""
        styles = moves.between(self.attributes, None, like)[0].styles
        ways = [Move(styles, None, style) for style in styles]  # A method may go only one way.
        name = self._first(method, lambda each: any(map(each.can, ways)), f"to {like}")
        return rewriting.classify(self.methods[name], checked(texts), styles)

    def method_for(
        self,
        to: str | Sequence[str],
        source: str | Sequence[str] | None = None,
        method: str | None = None,
    ) -> str:
        """The name of the method that `rewrite` uses for these arguments."""
        asked = moves.between(self.attributes, source, to)
        wanted = " and ".join(f"{f'from {m.source} ' * bool(m.source)}to {m.target}" for m in asked)
        return self._first(method, lambda each: all(map(each.can, asked)), wanted)

    def _first(self, method: str | None, suits: Callable[[Method], bool], wanted: str) -> str:
        """The first method that suits, or the next if what that one needs cannot be had."""
        names = self._names(method)
        suited = (name for name in names if suits(self.methods[name]))
        if (name := next(suited, None)) is None:
            raise UserError(
                f"This model's {' or '.join(names)} method did not learn to go {wanted}."
            )
        if name in self._given_up and (spare := next(suited, None)):
            return spare
        if (why := rewriting.unavailable(self.methods[name])) is None:
            self._given_up.discard(name)
            return name
        if (spare := next(suited, None)) is None:
            raise Unavailable(why)
        self._given_up.add(name)
        print(f"Using the weaker {spare} method, not {name}. {why}", file=sys.stderr)
        return spare

    @functools.cached_property
    def _given_up(self) -> set[str]:
        return set()

    def __getstate__(self) -> dict[str, Any]:
        """A copy may be sent where more can be had."""
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def _names(self, method: str | None) -> list[str]:
        if method is not None and method not in self.methods:
            raise UserError(
                f"This model has no method {method!r}. It has: {', '.join(self.methods)}."
            )
        return [method] if method else [name for name in METHODS if name in self.methods]

    def add_style(
        self,
        name: str,
        examples: Iterable[str],
        attribute: str | None = None,
        *,
        keep_examples: bool = False,
    ) -> "Model":
        """A copy that knows one more style, from examples and with no training.

        The style is told apart from the training corpus or, better, from other styles that were
        added under the same `attribute`. The copy holds no example unless it is to keep a few.
        """
        return self.add_styles({name: examples}, attribute, keep_examples=keep_examples)

    def add_styles(
        self,
        examples: Mapping[str, Iterable[str]],
        attribute: str | None = None,
        *,
        keep_examples: bool = False,
    ) -> "Model":
        """As `add_style`, for opposites, which are then checked on each other's held-out examples.

        The figures go in `quality["added"][attribute]`, and poor ones are reported on stderr.
        """
        addition = adding.add(self, examples, attribute, keep_examples)
        for line in filter(None, [*addition.notes(), addition.warning()]):
            print(line, file=sys.stderr)
        return dataclasses.replace(self, **addition.fields)

    def save(self, folder: os.PathLike[str] | str) -> None:
        """Writes the model to a folder, replacing a model that is there.

        The sample rewrites in `quality` are the corpus's text too, and go only with `examples`.
        """
        description = self.__getstate__()
        if not self.examples.keys() - set(self.added):
            description["quality"] = {k: v for k, v in self.quality.items() if k != "samples"}
        methods = description.pop("methods")
        bundle.write(folder, description, {name: each.stored() for name, each in methods.items()})

    @classmethod
    def load(cls, folder: os.PathLike[str] | str) -> "Model":
        """Opens a model and reads its default method. Another is read when it is first used."""
        stored = bundle.read(folder)
        with bundle.checked(folder):
            fields, methods = stored.description, StoredMethods(stored)
            fields["attributes"] = {key: tuple(each) for key, each in fields["attributes"].items()}
            fields["added"] = tuple(fields["added"])
            model = cls(methods=methods, **fields)
        next(methods[name] for name in METHODS if name in methods)
        return model
