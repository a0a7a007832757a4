"""A model: raw text in, rewritten raw text out."""

import contextlib
import dataclasses
import gc
import itertools
import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from jaxstyle import bundle, hosts
from jaxstyle.adversarial import Adversarial
from jaxstyle.editing.editor import Editor
from jaxstyle.errors import UserError
from jaxstyle.method import BACKGROUND, Ids, Method, Request
from jaxstyle.ns import Operators
from jaxstyle.text import sentences, tokens
from jaxstyle.text.batches import Encoded
from jaxstyle.text.corpus import check_style_name
from jaxstyle.text.edits import Edit, apply_edits, edits_for
from jaxstyle.text.lines import MAX_LINE_CHARACTERS
from jaxstyle.text.vocabulary import UNKNOWN, Vocabulary

METHODS: dict[str, Any] = {
    "edit": Editor,
    "ns": Operators,
    "adversarial": Adversarial,
}  # The first that a model has is default.
MAX_BEAM = 64
MAX_STRENGTH = 10
MIN_EXAMPLES = 10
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


@dataclasses.dataclass
class _Piece:
    """A sentence, or part of a long one, on its way through the targets."""

    tokens: list[tokens.Token]
    source: Ids
    versions: list[Ids]  # Best first.
    confidence: float = 1.0
    already: bool = True


@dataclasses.dataclass(frozen=True, eq=False)
class Model:
    """Styles, and the trained methods that rewrite text between them.

    Attributes:
        attributes: The styles of each attribute.
        max_tokens: Longer sentences are rewritten in pieces.
        settings: What it was trained on, and how.
        quality: What was measured on dev after training.
        examples: A few training sentences of each style.
        added: The styles that `add_style` gave it.
    """

    vocabulary: Vocabulary
    attributes: Mapping[str, tuple[str, ...]]
    methods: Mapping[str, Method]
    max_tokens: int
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
            method: "edit", "ns" or "adversarial". By default the first that the model has.
            strength: Above 1 favours style, below 1 content; 0 changes nothing.
            beam: The beam width of the NS and adversarial methods.
            n_best: How many rewrites to list as alternatives.
        """
        if isinstance(texts, str):
            raise UserError("Give a list of texts, not one string.")
        if not 0 <= strength <= MAX_STRENGTH:
            raise UserError(f"The strength must be from 0 to {MAX_STRENGTH}, but is {strength}.")
        if not (1 <= beam <= MAX_BEAM and 0 <= n_best <= MAX_BEAM):
            raise UserError(f"The beam must be from 1, and n_best from 0, to {MAX_BEAM}.")
        chosen = self._method(method)
        targets, sources = self._styles(to), {} if source is None else self._styles(source)
        if stray := sources.keys() - targets.keys():
            raise UserError(
                f"The source style {sources[stray.pop()]!r} has no target to go with it."
            )

        def work(part: list[str]) -> list[Rewrite]:
            results = []
            for chunk in self._chunks(part):
                pieces = [piece for _, own in chunk for piece in own]
                for attribute, target in targets.items() if pieces else ():
                    request = Request(BACKGROUND, target, strength, beam, max(n_best, 1))
                    _move(pieces, chosen, self._sides(attribute), sources.get(attribute), request)
                results += [self._result(raw, own, n_best) for raw, own in chunk]
            return results

        return _shared(work, list(texts))

    def classify(self, texts: Iterable[str], like: str, method: str | None = None) -> list[str]:
        """Each text's likeliest style, among those of the attribute that has the style `like`.

        Only a text's first 31 tokens are read.
        """
        sides = self._sides(*self._styles(like))
        data = Encoded.from_ids(self.vocabulary.encode(tokens.words(text)) for text in texts)
        best = self._method(method).log_chances(data, sides).argmax(1).tolist() if len(data) else []
        return [sides[n] for n in best]

    def _method(self, name: str | None) -> Method:
        if name is None:
            return next(self.methods[name] for name in METHODS if name in self.methods)
        if name not in self.methods:
            raise UserError(
                f"This model has no method {name!r}. It has: {', '.join(self.methods)}."
            )
        return self.methods[name]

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

    def _pieces(self, raw: str) -> list[_Piece]:
        if len(raw) > MAX_LINE_CHARACTERS:
            raise UserError(
                f"A text is longer than the limit of {MAX_LINE_CHARACTERS:,} characters."
            )
        runs = sentences.pieces(tokens.tokenize(raw), self.max_tokens)
        ids = [self.vocabulary.encode([token.text for token in run]) for run in runs]
        return [_Piece(run, own, [own]) for run, own in zip(runs, ids, strict=True)]

    def _chunks(self, texts: Iterable[str]) -> Iterator[list[tuple[str, list[_Piece]]]]:
        chunk, size = [], 0
        for raw in texts:
            chunk.append((raw, self._pieces(raw)))
            size += len(chunk[-1][1])
            if size >= _CHUNK:
                yield chunk
                chunk, size = [], 0
        yield chunk

    def _result(self, raw: str, pieces: list[_Piece], n_best: int) -> Rewrite:
        def edits(rank: int) -> list[Edit]:
            found = []
            for piece in pieces:
                ids = piece.versions[min(rank, len(piece.versions) - 1)]
                if ids != piece.source:
                    words = self.vocabulary.decode(ids)
                    found += edits_for(raw, piece.tokens, words, self.vocabulary)
            return found

        best = edits(0)
        text = apply_edits(raw, best)
        confidence = min((piece.confidence for piece in pieces), default=1.0)
        if text == raw:
            already = all(piece.already for piece in pieces)
            return Rewrite(raw, [], confidence, "already" if already else "failed", [])
        ranks = range(min(n_best, max(len(piece.versions) for piece in pieces)))
        alternatives = dict.fromkeys(apply_edits(raw, edits(rank)) for rank in ranks)
        return Rewrite(text, best, confidence, "rewritten", [a for a in alternatives if a != raw])

    def add_style(
        self, name: str, examples: Iterable[str], attribute: str | None = None
    ) -> "Model":
        """A copy that knows one more style, from examples and with no training.

        The style is told apart from the training corpus or, better, from other styles that were
        added under the same `attribute`.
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
        pieces = itertools.chain.from_iterable(map(self._pieces, examples))
        known = {" ".join(t.text for t in p.tokens): p.source for p in pieces if _readable(p)}
        if len(known) < MIN_EXAMPLES:
            raise UserError(
                f"Only {len(known)} distinct examples of {name!r} are mostly in words that the "
                f"model knows. It needs {MIN_EXAMPLES} at the least, and works from about 100."
            )
        data = Encoded.from_ids(known.values())
        return dataclasses.replace(
            self,
            attributes={**self.attributes, attribute: (*siblings, name)},
            methods={key: each.with_style(name, data) for key, each in self.methods.items()},
            examples={**self.examples, name: list(known)[:KEPT_EXAMPLES]},
            added=(*self.added, name),
        )

    def save(self, folder: os.PathLike[str] | str) -> None:
        """Writes the model to a folder, replacing a model that is there."""
        stored = {name: method.stored() for name, method in self.methods.items()}
        description = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        description["vocabulary"] = self.vocabulary.words
        description["methods"] = {name: settings for name, (settings, _) in stored.items()}
        bundle.write(folder, description, {name: arrays for name, (_, arrays) in stored.items()})

    @classmethod
    def load(cls, folder: os.PathLike[str] | str) -> "Model":
        fields, arrays = bundle.read(folder)
        try:
            vocabulary = fields["vocabulary"] = Vocabulary(tuple(fields["vocabulary"]))
            fields["attributes"] = {key: tuple(each) for key, each in fields["attributes"].items()}
            fields["added"] = tuple(fields["added"])
            fields["methods"] = {
                name: METHODS[name].restored(settings, arrays[name], vocabulary)
                for name, settings in fields["methods"].items()
            }
            return cls(**fields)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise bundle.damaged(folder, error) from error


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
        return hosts.over_devices(work, own)
    parts = hosts.gather(lambda: [vars(result) for result in hosts.over_devices(work, own)])
    received = (Rewrite(**fields) for fields in itertools.chain(*parts))
    return [dataclasses.replace(r, edits=list(map(Edit._make, r.edits))) for r in received]


def _readable(piece: _Piece) -> bool:
    """Whether at least half of the words are known; a model can say nothing of the rest."""
    pairs = zip(piece.tokens, piece.source, strict=True)
    known = [number != UNKNOWN for token, number in pairs if tokens.is_word(token.text)]
    return 2 * sum(known) >= max(len(known), 1)


def _move(
    pieces: list[_Piece],
    method: Method,
    sides: tuple[str, ...],
    source: str | None,
    request: Request,
) -> None:
    """Rewrites the pieces that are not in the target style, for one attribute."""

    def encoded(rows: Iterable[int]) -> Encoded:
        return Encoded.from_ids(pieces[row].versions[0] for row in rows)

    target = sides.index(request.target)
    chances = method.log_chances(encoded(range(len(pieces))), sides)
    origins = chances.argmax(1) if source is None else np.full(len(pieces), sides.index(source))
    readable = np.array([_readable(piece) for piece in pieces])
    arrived = (((origins == target) | (chances.argmax(1) == target)) & readable).tolist()
    for origin, name in enumerate(sides):
        rows = np.flatnonzero((origins == origin) & readable).tolist()
        if origin == target or not rows or not request.strength:
            continue
        rewrites = method.rewrite(encoded(rows), request._replace(source=name))
        for row, versions in zip(rows, rewrites, strict=True):
            pieces[row].versions = versions or pieces[row].versions
        chances[rows] = method.log_chances(encoded(rows), sides)
    for piece, chance, already in zip(pieces, chances[:, target].tolist(), arrived, strict=True):
        piece.confidence = min(piece.confidence, math.exp(chance))
        piece.already &= already
