"""Adds styles to a model from examples, with no training."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from jaxstyle.methods import METHODS, guard, meaning, moves, outlook, trial
from jaxstyle.methods.interface import Method, Move, Options, Profile, Sentence
from jaxstyle.methods.moves import Attributes
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.corpus import check_style_name
from jaxstyle.text.texts import checked

KEPT_EXAMPLES = 200
_PROFILED = 500  # Examples of each style, at most.
_FOREIGN = 5  # The percentage of unknown words, beyond dev's, that marks another kind of text.
Examples = dict[str, list[Sentence]]


class Contents(Protocol):
    """The fields of a `Model`."""

    @property
    def attributes(self) -> Attributes: ...
    @property
    def methods(self) -> Mapping[str, Method]: ...
    @property
    def settings(self) -> Mapping[str, Any]: ...
    @property
    def quality(self) -> Mapping[str, Any]: ...
    @property
    def examples(self) -> Mapping[str, list[str]]: ...
    @property
    def added(self) -> tuple[str, ...]: ...


class Addition(NamedTuple):
    """New styles, and what a user is told of them.

    Attributes:
        fields: Of the model that has them.
        styles: All of their attribute's.
        dropped: The trained attributes whose place they took.
        kept: What a rewrite between the last two sides leaves as it is.
    """

    fields: dict[str, Any]
    styles: tuple[str, ...]
    dropped: Attributes
    kept: meaning.Kept | None
    trial: trial.Trial

    def notes(self) -> list[str]:
        return [
            f"The new model drops the trained attribute {name!r} ({', '.join(styles)}), whose "
            "place the added styles take."
            for name, styles in self.dropped.items()
        ]

    def warning(self) -> str | None:
        """What is amiss and what to do about it, if anything is."""
        figures, names = self.trial.figures, " and ".join(map(repr, self.styles))
        if not figures["sentences"]:
            return f"The examples of {names} are too few to check on. Give 100 or more of each."
        if not figures["poor"]:
            return None
        more = "more examples" if len(self.styles) > 1 else "examples of an opposite style too"
        why = (
            f"{figures[outlook.RIGHT]:.0f}% of rewrites are expected to be right, and "
            f"{figures['recognised']:.0f}% of held-out examples are recognised"
        )
        if figures.get("other subject") and not self.trial.useless:
            why = (
                "its examples are on other subjects than the model's training text, so their "
                "subject is taken for the style, and the figures overstate"
            )
        return (
            f"Rewriting to {names} {'does not work' if self.trial.useless else 'is poor'}: {why}. "
            f"Give {more}, or train on texts and their rewrites: jaxstyle train --pairs=FILE."
        )


def profiles(model: Contents) -> Mapping[str, Profile]:
    return model.settings.get("added", {})


def add(
    model: Contents, texts: Mapping[str, Iterable[str]], attribute: str | None, keep_examples: bool
) -> Addition:
    if not isinstance(texts, Mapping) or not texts:
        raise UserError("Give the examples by style, as in {'polite': [...], 'blunt': [...]}.")
    for name in texts:
        check_style_name(name)
    attribute = attribute or "-".join(texts)
    attributes, old = _cleared(model, list(texts), attribute)
    dropped = {key: own for key, own in model.attributes.items() if key not in attributes}
    methods, first, examples = _taught(old, {name: checked(own) for name, own in texts.items()})
    known = {**profiles(model), **_profiled(old[first], examples, attributes, model.added)}
    attributes[attribute] = styles = (*attributes.get(attribute, ()), *examples)
    sides = moves.between(attributes, None, styles[-1])[0].styles
    tried = trial.run(first, old[first], examples, sides, Options(profiles=known))
    if len(styles) == 1 and tried.figures["sentences"]:
        usual = model.quality.get("unknown words", 0)
        tried = _with_subject(tried, old[first], examples[styles[0]], usual)

    gone = set(itertools.chain(*dropped.values()))
    kept = {name: own for name, own in model.examples.items() if name not in gone}
    kept |= {name: _spelt(own) for name, own in examples.items() if keep_examples}
    quality = {**model.quality}
    quality["added"] = {**quality.get("added", {}), attribute: tried.figures}
    if "samples" in quality:
        quality["samples"] = [each for each in quality["samples"] if each["to"] not in gone]
    fields = {
        "attributes": attributes,
        "methods": methods,
        "settings": {**model.settings, "added": known},
        "quality": quality,
        "examples": kept,
        "added": (*model.added, *examples),
    }
    return Addition(fields, styles, dropped, meaning.kept(known, *sides[-2:]), tried)


def _cleared(
    model: Contents, names: Sequence[str], attribute: str
) -> tuple[dict[str, tuple[str, ...]], dict[str, Method]]:
    """The attributes and methods, less any trained attribute that is in the way and can go."""
    attributes, methods = dict(model.attributes), dict(model.methods)
    wanted = {name.casefold() for name in names}
    for key, styles in model.attributes.items():
        in_the_way = key == attribute or wanted & {style.casefold() for style in styles}
        if in_the_way and styles[0] not in model.added:
            rest = {name: new for name, old in methods.items() if (new := old.without(styles))}
            if len(rest) == len(methods):
                methods = rest
                del attributes[key]
    for name in names:
        if any(name in styles for styles in attributes.values()):
            raise UserError(f"The model already has a style {name!r}.")
    if set(attributes.get(attribute, ())) - set(model.added):
        raise UserError(f"The attribute {attribute!r} was trained, and cannot take a new style.")
    return attributes, methods


def _taught(
    old: Mapping[str, Method], texts: Mapping[str, list[str]]
) -> tuple[dict[str, Method], str, Examples]:
    """The methods with the styles, the one that will write them, and the sentences that it read."""
    methods = dict(old)
    learners: dict[str, Examples] = {}
    cut: dict[int, Examples] = {}
    for key in filter(old.__contains__, METHODS):
        if (size := old[key].max_tokens) not in cut:
            cut[size] = {
                name: [piece.sentence for raw in own for piece in guard.pieces(raw, size, ())]
                for name, own in texts.items()
            }
        for name, own in cut[size].items():
            if new := methods[key].with_style(name, own):
                methods[key], learners[key] = new, cut[size]
    if not learners:
        raise UserError(
            f"This model cannot add a style: {' and '.join(methods)} learns one only by "
            "training. A model with the edit or ns method can."
        )
    return methods, *next(iter(learners.items()))


def _profiled(
    method: Method, examples: Examples, attributes: Attributes, added: Sequence[str]
) -> dict[str, Profile]:
    trained = {
        name: styles
        for name, styles in attributes.items()
        if styles[0] not in added and method.can(Move(styles, None, styles[0]))
    }
    return {name: meaning.profile(method, _some(own), trained) for name, own in examples.items()}


def _with_subject(
    tried: trial.Trial, method: Method, examples: Sequence[Sentence], usual: float
) -> trial.Trial:
    """A lone style is poor if its subject tells it from the corpus, however the trial went."""
    unknown = outlook.unknown(method, (each.text for each in _some(examples)))
    foreign = 100 * sum(unknown) > (usual + _FOREIGN) * len(unknown)
    verdict = {"other subject": foreign, "poor": foreign or tried.figures["poor"]}
    return tried._replace(figures=tried.figures | verdict)


def _some(examples: Sequence[Sentence]) -> Sequence[Sentence]:
    return examples[:: math.ceil(len(examples) / _PROFILED)]


def _spelt(examples: Sequence[Sentence]) -> list[str]:
    distinct = dict.fromkeys(" ".join(token.text for token in each.tokens) for each in examples)
    return list(distinct)[:KEPT_EXAMPLES]
