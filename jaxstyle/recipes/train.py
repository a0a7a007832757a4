"""Training a whole model on any corpus. Sizes and schedule follow the data and the time."""

import dataclasses
import functools
import importlib
import os
from collections.abc import Sequence
from typing import Any, cast

from etils import epath

from jaxstyle.methods import RECIPES
from jaxstyle.methods.interface import Method
from jaxstyle.model import Model
from jaxstyle.nn import cbow
from jaxstyle.recipes import assembly
from jaxstyle.recipes.job import Job, Recipe
from jaxstyle.recipes.quality import measure
from jaxstyle.recipes.word_corpus import WordCorpus
from jaxstyle.runtime import bundle, storage
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import audit
from jaxstyle.text.corpus import Corpus
from jaxstyle.training import checkpoints
from jaxstyle.training.clock import Deadline, say

MINUTES = 10.0
_VECTOR_TOKENS_A_MINUTE = 3_000_000
_MEASURE_SHARE, _MEASURE_SECONDS = 0.04, (5.0, 30.0)  # Of the time, and its least and most.
_COMPILING_SECONDS = 15  # About what a method costs before its first step, on two cores.
_SAVE_SECONDS = 1.5  # To save the model, and for a command to exit.


@dataclasses.dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `train`, and the reading of `time.monotonic` that `minutes` count from."""

    minutes: float = MINUTES
    seed: int = 0
    methods: Sequence[str] | None = None
    base: str | None = None
    keep_examples: bool = False
    overwrite: bool = False
    started: float | None = None


def train(
    corpus: Corpus,
    out: os.PathLike[str] | str,
    *,
    minutes: float = MINUTES,
    seed: int = 0,
    methods: Sequence[str] | None = None,
    base: os.PathLike[str] | str | None = None,
    keep_examples: bool = False,
    overwrite: bool = False,
) -> Model:
    """Trains a model and saves it in `out`. Until then OUT.training holds what resumes the run.

    Args:
        minutes: The most time to spend, on everything.
        methods: Which to train, along with any that they need. By default, what suits the corpus.
        base: The pretrained model to start from, for a method that has one.
        keep_examples: Store some sentences of the corpus, for `jaxstyle inspect`.
        overwrite: Replace a model that is already in `out`.
    """
    request = Request(
        minutes=minutes,
        seed=seed,
        methods=[methods] if isinstance(methods, str) else methods,
        base=None if base is None else os.fspath(base),
        keep_examples=keep_examples,
        overwrite=overwrite,
    )
    carry_out(request, corpus, out)
    return Model.load(storage.resolved(out))


def default_methods(corpus: Corpus, minutes: float) -> list[str]:
    """What is trained when no method is named. Under a minute would go on compiling two."""
    if corpus.pairs["train"] and audit.is_english(corpus):
        return ["seq2seq", "edit"] if minutes >= 3 else ["seq2seq"]  # Edit lets `add_style` work.
    return ["edit", "ns"] if minutes >= 1 else ["edit"]


def carry_out(request: Request, corpus: Corpus, out: os.PathLike[str] | str) -> dict[str, Any]:
    """Trains and saves a model. Returns its quality, with the samples that it may not keep."""
    if not 0 < request.minutes < float("inf"):
        raise UserError(f"minutes must be above 0, but is {request.minutes}.")
    end = Deadline.after(60 * request.minutes - _SAVE_SECONDS, request.started)
    bundle.require_free(out, request.overwrite)
    audit.require_trainable(corpus)
    recipes, folder = _recipes(request, corpus), storage.resolved(out)
    work = folder.with_name(f"{folder.name}.training")
    identity = {"corpus": corpus.digest, "minutes": request.minutes, "seed": request.seed}
    identity |= {"raw text": corpus.raw_digest, "methods": list(recipes), "base": request.base}
    # A run that began with every word of the corpus can go on only with them.
    screened = checkpoints.claim(work, identity)["format"] > 1
    if not screened:
        say(f"{work} is from a release that kept any addresses. Delete it for a model without.")
    if (left := end.left()) < _COMPILING_SECONDS * len(recipes):
        say(
            f"{max(left, 0):.0f} s are left of the time, and compiling may take longer. Expect "
            "a poor model, and late. Allow more minutes, or train fewer methods."
        )

    least, most = _MEASURE_SECONDS
    reserve = min(max(_MEASURE_SHARE * 60 * request.minutes, least), most)
    model = fit(request, corpus, recipes, work, end.earlier(reserve), screened)
    quality = measure(model, corpus, end)
    kept = {key: each for key, each in quality.items() if key != "samples" or request.keep_examples}
    dataclasses.replace(model, quality=kept).save(folder)
    checkpoints.discard(work)
    return quality


def fit(
    request: Request,
    corpus: Corpus,
    recipes: dict[str, Recipe],
    work: epath.Path,
    end: Deadline,
    screened: bool,
) -> Model:
    """Trains the methods in turn, each in its share of the time that is then left."""

    @functools.cache
    def words() -> WordCorpus:
        tokens = min(cbow.TOKENS, int(request.minutes * _VECTOR_TOKENS_A_MINUTE))
        return dataclasses.replace(WordCorpus.of(corpus, screened=screened), vector_tokens=tokens)

    methods: dict[str, Method] = {}
    record: dict[str, Any] = {"minutes": request.minutes, "seed": request.seed}
    for name, recipe in recipes.items():
        shares = sum(other.SHARE for key, other in recipes.items() if key not in methods)
        job = Job(
            corpus=corpus,
            folder=work,
            seed=request.seed,
            minutes=request.minutes,
            deadline=end.part(recipe.SHARE / shares),
            base=request.base,
            trained=dict(methods),
            record=record,
            build_words=words,
        )
        methods[name] = recipe.learn(job)
    return assembly.assemble(corpus, methods, record, request.keep_examples)


def _recipes(request: Request, corpus: Corpus) -> dict[str, Recipe]:
    """Those asked for and those that they need. One with a base is last, and gets spare time."""
    names = default_methods(corpus, request.minutes) if request.methods is None else request.methods
    if not names or set(names) - RECIPES.keys():
        raise UserError(f"The methods to train are {', '.join(RECIPES)}, not {list(names)}.")
    recipes: dict[str, Recipe] = {}

    def add(name: str) -> None:
        module = importlib.import_module(RECIPES[name])
        for needed in module.needs(corpus) if hasattr(module, "needs") else ():
            add(needed)
        recipes[name] = cast(Recipe, module)

    for name in filter(set(names).__contains__, RECIPES):
        add(name)
    based: dict[str, Any] = {n: each for n, each in recipes.items() if hasattr(each, "find_base")}
    if request.base is not None and not based:
        raise UserError(f"The {' or '.join(recipes)} method has no base model to set.")
    for recipe in based.values():  # Before any time is spent, or the work folder is tied to it.
        recipe.find_base(request.base)
    return {name: each for name, each in recipes.items() if name not in based} | based
