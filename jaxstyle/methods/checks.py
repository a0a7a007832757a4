"""What must agree in a bundle, whatever its methods. Each check raises ValueError."""

import itertools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from flax import traverse_util

from jaxstyle.methods.interface import BACKGROUND
from jaxstyle.text.sentences import MAX_TOKENS
from jaxstyle.text.vocabulary import RESERVED_WORDS


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def _texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


def _names(value: Any) -> bool:
    return _texts(value) and len(set(value)) == len(value)


def _styles(description: Mapping[str, Any]) -> list[str]:
    return list(itertools.chain(*description["attributes"].values()))


def description(fields: Mapping[str, Any]) -> None:
    """Checks all that bundle.json says of the model as a whole."""
    for key in ("attributes", "settings", "quality", "examples"):
        _require(isinstance(fields.get(key), dict), f"its {key} are not a JSON object")
    groups = fields["attributes"].values()
    named = groups and all(each and _names(each) for each in groups) and _names(_styles(fields))
    _require(named, "its attributes are not lists of distinct styles")
    styles = set(_styles(fields))
    added, examples = fields.get("added"), fields["examples"]
    _require(_names(added) and styles.issuperset(added or ()), "its added styles are not its own")
    listed = styles.issuperset(examples) and all(map(_texts, examples.values()))
    _require(listed, "its examples are not lists of texts in its styles")
    samples = fields["quality"].get("samples", [])
    whole = all(_texts([each[key] for key in ("to", "source", "rewrite")]) for each in samples)
    _require(isinstance(samples, list) and whole, "its samples are not texts")
    checked = fields["quality"].get("added", {}).values()
    _require(all(isinstance(each, dict) for each in checked), "its added styles have no figures")
    profiles = fields["settings"].get("added", {})
    known = isinstance(profiles, dict) and all(_profile(each, fields) for each in profiles.values())
    _require(known, "its added styles are not described by shares of its own styles")


def _profile(value: Any, fields: Mapping[str, Any]) -> bool:
    shares = dict(value["shares"])
    figures = [value["negated"], *(x for own in shares.values() for x in dict(own).values())]
    named = all(list(own) == list(fields["attributes"][name]) for name, own in shares.items())
    return named and all(0 <= x <= 1 for x in figures)


def numbers(settings: Mapping[str, Any], arrays: dict[str, Any]) -> None:
    """Checks that a part's settings and arrays are finite."""
    for key, value in traverse_util.flatten_dict(dict(settings), sep="/").items():
        _require(not isinstance(value, float) or math.isfinite(value), f"its {key} is {value}")
    for key, array in traverse_util.flatten_dict(arrays, sep="/").items():
        _require(array.dtype.kind in "biuf", f"{key} does not hold numbers")
        _require(_finite(array), f"{key} holds numbers that are not finite")


def _finite(array: np.ndarray) -> bool:
    if array.dtype == np.float16:  # By its bits, which is ten times as fast.
        return bool((array.view(np.uint16) & 0x7C00).max(initial=0) < 0x7C00)
    return bool(np.isfinite(array).all())


def word_settings(settings: Mapping[str, Any], model: Mapping[str, Any]) -> None:
    """Checks a word-level method's words, and its styles against the model's description."""
    words, longest = settings["vocabulary"], settings["max_tokens"]
    spelled = _names(words) and tuple(words[: len(RESERVED_WORDS)]) == RESERVED_WORDS
    _require(spelled, "its vocabulary is not a list of distinct words")
    _require(type(longest) is int and 0 < longest <= MAX_TOKENS, f"max_tokens is {longest!r}")
    own, styles = settings["styles"], set(_styles(model))
    trained = [list(each) for each in model["attributes"].values() if each[0] not in model["added"]]
    known = [each for each in trained if set(each) & set(own)]  # Another method may have the rest.
    least = set(itertools.chain(*known)) | ({BACKGROUND} if "heads" in settings else set())
    agree = _names(own) and known and least <= set(own) <= styles | {BACKGROUND}
    _require(agree, f"a method has the styles {own}, and the model {sorted(styles)}")
    heads = settings.get("heads", [])
    agree = heads == [] or sorted(heads) == sorted(known)
    _require(agree, f"a method was trained on {heads}, and the model on {trained}")
