"""A model: raw text in, rewritten raw text out."""

import contextlib
import dataclasses
import gc
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal

from jaxstyle.methods import METHODS
from jaxstyle.methods.interface import BACKGROUND, Method, Move, Options, Outcome, Sentence
from jaxstyle.methods.parts import StoredMethods
from jaxstyle.runtime import bundle, devices, hosts
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import sentences, tokens
from jaxstyle.text.corpus import check_style_name
from jaxstyle.text.edits import Edit, apply_edits
from jaxstyle.text.files.lines import MAX_LINE_CHARACTERS

MAX_BEAM = 64
MAX_STRENGTH = 10
KEPT_EXAMPLES = 200
_CHUNK = 4096  # Pieces rewritten together, which bounds the memory.


@dataclasses.dataclass(frozen=True)
class Rewrite:
    """One text's result.

    Attributes:
        edits: What changed, as spans of the original.
        confidence: The model's probability that the text is in the target style; for several
            sentences or targets, the lowest.
        status: "already" if it was in that style, "failed" if no good rewrite was found. In both
            cases the text is the original.
        alternatives: The `n_best` rewrites, best first.
    """

    text: str
    edits: list[Edit]
    confidence: float
    status: Literal["rewritten", "already", "failed"]
    alternatives: list[str]


@dataclasses.dataclass(frozen=True, eq=False)
class Model:
    """Styles, and the trained methods that rewrite text between them.

    Attributes:
        attributes: The styles of each attribute.
        settings: What it was trained on, and how.
        quality: What was measured on dev after training.
        examples: A few training sentences of each style, if it was asked to keep them.
        added: The styles that `add_style` gave it.
    """

    attributes: Mapping[str, tuple[str, ...]]
    methods: Mapping[str, Method]
    settings: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    quality: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    examples: Mapping[str, list[str]] = dataclasses.field(default_factory=dict)
    added: tuple[str, ...] = ()

    def transfer(self, texts: Iterable[str], to: str | Sequence[str], **options: Any) -> list[str]:
        """The texts in another style. The options are those of `rewrite`."""
        return [result.text for result in self.rewrite(texts, to, **options)]

    def rewrite(
        self,
        texts: Iterable[str],
        to: str | Sequence[str],
        *,
        source: str | Sequence[str] | None = None,
        method: str | None = None,
        strength: float = 1.0,
        beam: int = 1,
        n_best: int = 0,
    ) -> list[Rewrite]:
        """Rewrites texts, and tells what changed. Hosts and their devices each take a part.

        Args:
            texts: Raw text, of any number of sentences each.
            to: The target style, or one for each of several attributes: "positive,past".
            source: The style that the texts are in. By default each sentence's is inferred.
            method: One of the model's methods. By default the first that can write `to`.
            strength: Above 1 favours style, below 1 content; 0 changes nothing.
            beam: The beam width, for a method that has one.
            n_best: How many rewrites to list as alternatives.
        """
        if isinstance(texts, str):
            raise UserError("Give a list of texts, not one string.")
        if not 0 <= strength <= MAX_STRENGTH:
            raise UserError(f"The strength must be from 0 to {MAX_STRENGTH}, but is {strength}.")
        if not (1 <= beam <= MAX_BEAM and 0 <= n_best <= MAX_BEAM):
            raise UserError(f"The beam must be from 1, and n_best from 0, to {MAX_BEAM}.")
        name, moves = self.method_for(to, source, method), self._moves(to, source)
        chosen, options = self.methods[name], Options(strength, beam, max(n_best, 1))
        for option, asked in {"strength": strength not in (0, 1), "beam": beam != 1}.items():
            if asked and option not in chosen.options:
                raise UserError(f"The {name} method has no {option} to set.")

        def work(part: list[str]) -> list[Rewrite]:
            results = []
            for chunk in _chunks(part, chosen.max_tokens):
                pieces = [piece for _, own in chunk for piece in own]
                outcomes = iter(chosen.rewrite(pieces, moves, options) if pieces else ())
                for raw, own in chunk:
                    results.append(_result(raw, [next(outcomes) for _ in own], n_best))
            return results

        return _shared(work, list(texts))

    def classify(self, texts: Iterable[str], like: str, method: str | None = None) -> list[str]:
        """Each text's likeliest style, among those of the attribute that has the style `like`.

        Only a text's first 31 tokens are read.
        """
        styles, chosen = self._moves(like, None)[0].styles, self.method_for(like, None, method)
        starts = [Sentence(raw, tokens.tokenize(raw)[: sentences.MAX_TOKENS]) for raw in texts]
        best = self.methods[chosen].classify(starts, styles).argmax(1).tolist() if starts else []
        return [styles[n] for n in best]

    def method_for(
        self,
        to: str | Sequence[str],
        source: str | Sequence[str] | None = None,
        method: str | None = None,
    ) -> str:
        """The name of the method that `rewrite` uses for these arguments."""
        if method is not None and method not in self.methods:
            raise UserError(
                f"This model has no method {method!r}. It has: {', '.join(self.methods)}."
            )
        moves = self._moves(to, source)
        names = [method] if method else [name for name in METHODS if name in self.methods]
        for name in names:
            if all(map(self.methods[name].can, moves)):
                return name
        wanted = " and ".join(f"{f'from {m.source} ' * bool(m.source)}to {m.target}" for m in moves)
        raise UserError(f"This model's {' or '.join(names)} method did not learn to go {wanted}.")

    def _moves(self, to: str | Sequence[str], source: str | Sequence[str] | None) -> list[Move]:
        targets, sources = self._styles(to), {} if source is None else self._styles(source)
        if stray := sources.keys() - targets.keys():
            raise UserError(
                f"The source style {sources[stray.pop()]!r} has no target to go with it."
            )
        return [Move(self._sides(key), sources.get(key), name) for key, name in targets.items()]

    def _styles(self, names: str | Sequence[str]) -> dict[str, str]:
        """The named styles by attribute."""
        attribute_of = {name: key for key, styles in self.attributes.items() for name in styles}
        found: dict[str, str] = {}
        for name in map(str.strip, names.split(",") if isinstance(names, str) else names or [""]):
            if name not in attribute_of:
                raise UserError(
                    f"This model has no style {name!r}. It has: {', '.join(attribute_of)}."
                )
            if (other := found.setdefault(attribute_of[name], name)) != name:
                raise UserError(f"A text cannot be both {other} and {name}.")
        return found

    def _sides(self, attribute: str) -> tuple[str, ...]:
        """A lone style stands against the training corpus."""
        styles = self.attributes[attribute]
        return styles if len(styles) > 1 else (*styles, BACKGROUND)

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
        attribute = attribute or name
        check_style_name(name)
        if any(name in styles for styles in self.attributes.values()):
            raise UserError(f"The model already has a style {name!r}.")
        siblings = self.attributes.get(attribute, ())
        if set(siblings) - set(self.added):
            raise UserError(
                f"The attribute {attribute!r} was trained, and cannot take a new style."
            )
        texts, methods = list(examples), dict(self.methods)
        for key, old in self.methods.items():
            pieces = [piece for raw in texts for piece in _pieces(raw, old.max_tokens)]
            methods[key] = old.with_style(name, pieces) or old
        if methods == dict(self.methods):
            raise UserError(
                f"This model cannot add a style: {' and '.join(methods)} learns one only by "
                "training. A model with the edit or ns method can."
            )
        kept = dict.fromkeys(" ".join(token.text for token in each.tokens) for each in pieces)
        return dataclasses.replace(
            self,
            attributes={**self.attributes, attribute: (*siblings, name)},
            methods=methods,
            examples={
                **self.examples,
                **({name: list(kept)[:KEPT_EXAMPLES]} if keep_examples else {}),
            },
            added=(*self.added, name),
        )

    def save(self, folder: os.PathLike[str] | str) -> None:
        """Writes the model to a folder, replacing a model that is there.

        The sample rewrites in `quality` are the corpus's text too, and go only with `examples`.
        """
        description = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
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


def _pieces(raw: str, max_tokens: int) -> list[Sentence]:
    if len(raw) > MAX_LINE_CHARACTERS:
        raise UserError(f"A text is longer than the limit of {MAX_LINE_CHARACTERS:,} characters.")
    return [Sentence(raw, run) for run in sentences.pieces(tokens.tokenize(raw), max_tokens)]


def _chunks(texts: Iterable[str], max_tokens: int) -> Iterator[list[tuple[str, list[Sentence]]]]:
    chunk, size = [], 0
    for raw in texts:
        chunk.append((raw, _pieces(raw, max_tokens)))
        size += len(chunk[-1][1])
        if size >= _CHUNK:
            yield chunk
            chunk, size = [], 0
    yield chunk


def _result(raw: str, outcomes: list[Outcome], n_best: int) -> Rewrite:
    found = [outcome.versions for outcome in outcomes if outcome.versions]

    def edits(rank: int) -> list[Edit]:
        return [edit for versions in found for edit in versions[min(rank, len(versions) - 1)]]

    best = edits(0)
    text = apply_edits(raw, best)
    confidence = min((outcome.confidence for outcome in outcomes), default=1.0)
    if text == raw:
        already = all(outcome.already for outcome in outcomes)
        return Rewrite(raw, [], confidence, "already" if already else "failed", [])
    ranks = range(min(n_best, max(map(len, found))))
    alternatives = dict.fromkeys(apply_edits(raw, edits(rank)) for rank in ranks)
    return Rewrite(text, best, confidence, "rewritten", [a for a in alternatives if a != raw])


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """Tokens and edits form no cycles, and searching them for some took a third of NS's time."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


@_collector_paused()
def _shared(work: Callable[[list[str]], list[Rewrite]], texts: list[str]) -> list[Rewrite]:
    """Every host is given all of the texts, works on its share, and gets all of the results."""
    own = hosts.share(texts)
    if hosts.count() == 1:
        return devices.over_devices(work, own)
    parts = hosts.gather(lambda: [vars(result) for result in devices.over_devices(work, own)])
    received = (Rewrite(**fields) for fields in itertools.chain(*parts))
    return [dataclasses.replace(r, edits=list(map(Edit._make, r.edits))) for r in received]
