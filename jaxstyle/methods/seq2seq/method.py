"""A trained adapter at work: sentences of raw text in, edits out."""

import dataclasses
import functools
import itertools
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

import numpy as np

from jaxstyle.methods import drafts, gate
from jaxstyle.methods.drafts import Draft, Moved
from jaxstyle.methods.interface import Move, Options, Outcome, Sentence
from jaxstyle.methods.seq2seq import base, classifier, engine, evidence, prose
from jaxstyle.methods.seq2seq.attempts import Writer
from jaxstyle.methods.seq2seq.network import Rewriter, fits
from jaxstyle.methods.seq2seq.prose import Prose
from jaxstyle.nn.losses import Params
from jaxstyle.nn.ranking import normalised
from jaxstyle.runtime import bundle, devices
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import tokens, verbs
from jaxstyle.text.edits import Edit


@dataclasses.dataclass(frozen=True, eq=False)
class Seq2Seq:
    """Adapters and heads for a pretrained base, which is opened when it is first needed.

    Attributes:
        styles: Those of all attributes, in the order of the network's and the classifier's.
        directions: The sources and targets that it was trained on.
        classifier_FxS: The weights that tell a sentence's style.
        keeps_verbs: Whether its changes of tense change nothing but the forms of English verbs.
        tidy: The styles in which tokenised text and ALL CAPS come back as ordinary prose.
    """

    options: ClassVar[frozenset[str]] = frozenset(["strength", "beam"])
    max_tokens = 60

    base_name: base.Name
    params: Params
    styles: tuple[str, ...]
    directions: tuple[tuple[str, str], ...]
    classifier_FxS: np.ndarray
    keeps_verbs: bool = False
    tidy: tuple[str, ...] = ()

    @functools.cached_property
    def base(self) -> base.Base:
        return base.load(self.base_name)

    def __getstate__(self) -> dict[str, Any]:
        """A copy opens the base for itself."""
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    @property
    def module(self) -> Rewriter:
        rank = len(self.params["bart"]["decoder"]["layers_0"]["fc1"]["up"])
        return Rewriter(self.base.architecture, self.base.size, len(self.styles), rank)

    @devices.per_device
    def network(self) -> tuple[Rewriter, Params]:
        if not fits(self.params, self.base.weights, len(self.styles)):
            raise UserError(
                "The model is damaged: its adapter does not fit its base. Train it again."
            )
        return engine.for_inference(self.module, self.base.weights, self.params)

    def open(self) -> None:
        self.base  # noqa: B018 - it is kept

    def can(self, move: Move) -> bool:
        sources = {source for source, target in self.directions if target == move.target}
        return bool(sources) and move.source in {None, move.target, *sources}

    def classify(self, sentences: Sequence[Sentence], styles: tuple[str, ...]) -> np.ndarray:
        return self.log_chances([Prose.of(s).text if s.tokens else "" for s in sentences], styles)

    def log_chances(self, texts: Sequence[str], styles: tuple[str, ...]) -> np.ndarray:
        """As `classify`, for prose."""
        weights = self.classifier_FxS[:, list(map(self.styles.index, styles))]
        return normalised(classifier.logits(weights, texts, self.base.speller))

    def rewrite(
        self, sentences: Sequence[Sentence], moves: Sequence[Move], options: Options
    ) -> list[Outcome]:
        tidy = bool(options.strength) and any(
            move.target in self.tidy and move.source != move.target for move in moves
        )
        sources = [Prose.of(each, tidy) for each in sentences]

        def edits(n: int, new: Prose) -> list[Edit]:
            return prose.edits(sentences[n], sources[n], new, tidy)

        found = drafts.outcomes(sources, moves, functools.partial(self._move, options), edits)
        for n, (_, source, already) in enumerate(found if tidy else ()):
            if already and (spelling := edits(n, sources[n])):
                found[n] = Outcome([source._replace(edits=spelling)], source, False)
        return found

    def _move(self, options: Options, texts: list[Prose], move: Move) -> list[Moved[Prose]]:
        """The network, not the classifier, says whether a sentence needs a change."""
        column = move.styles.index(move.target)

        def judged(some: Iterable[Prose]) -> list[float]:
            return self.log_chances([each.text for each in some], move.styles)[:, column].tolist()

        before = judged(texts)
        moved = list(map(drafts.unreadable, texts, map(math.exp, before)))
        rows = [n for n, each in enumerate(texts) if self.readable(each.text)]
        if move.source == move.target:
            for n in rows:
                moved[n] = Moved([], moved[n].left._replace(evidence=gate.GIVEN), True)
            return moved
        writer, own_texts = self._writer(move.target, move.styles), [texts[n] for n in rows]
        tried = writer.attempts(own_texts, options if options.strength else Options())
        after = iter(judged(each.text for own in tried for each in own))
        for n, own in zip(rows, tried, strict=True):
            chances = [next(after) for _ in own]
            if own and own[0].text.text == texts[n].text:
                left = moved[n].left._replace(evidence=evidence.of_leaving(own[0], before[n]))
                moved[n] = Moved([], left, True)
            elif options.strength:
                moved[n].rewrites.extend(
                    Draft(each.text, math.exp(chance), evidence.of_rewrite(each, before[n], chance))
                    for each, chance in zip(own, chances, strict=True)
                )
        return moved

    def versions(self, texts: Sequence[Prose], target: str, options: Options) -> list[list[Prose]]:
        """Each text's rewrites, best first; none where it is best left as it is."""
        tried = zip(texts, self._writer(target).attempts(texts, options), strict=True)
        return [[each.text for each in own if each.text.text != old.text] for old, own in tried]

    def _writer(self, target: str, among: Sequence[str] = ()) -> Writer:
        tense = target if self.keeps_verbs and verbs.is_tense(among) else None
        return Writer(self.network, self.base.speller, self.styles.index(target), tense)

    def readable(self, text: str) -> bool:
        """BART spells any text, but other scripts only byte by byte, and knows nothing of them."""
        size = len(self.base.speller.source(text).tokens) - 2
        return tokens.is_word(text) and size <= min(len(text) + 1, base.MAX_TOKENS - 2)

    def with_style(self, name: str, examples: Sequence[Sentence]) -> None:
        return None

    def without(self, styles: tuple[str, ...]) -> "Seq2Seq":
        rest = tuple(each for each in self.directions if set(each).isdisjoint(styles))
        return dataclasses.replace(self, directions=rest)

    def facts(self) -> dict[str, Any]:
        directions = [f"{source} to {target}" for source, target in self.directions]
        return {"base": self.base_name.source, "directions": directions}

    def stored(self) -> tuple[dict[str, Any], dict[str, Any]]:
        settings = {
            "base": self.base_name._asdict(),
            "styles": self.styles,
            "directions": self.directions,
            "keeps_verbs": self.keeps_verbs,
            "tidy": self.tidy,
        }
        return settings, {"params": bundle.narrowed(self.params), "classifier": self.classifier_FxS}

    @classmethod
    def restored(cls, settings: dict[str, Any], arrays: dict[str, Any]) -> "Seq2Seq":
        styles, params = tuple(settings["styles"]), bundle.widened(arrays["params"])
        directions = tuple((source, target) for source, target in settings["directions"])
        sizes = (*arrays["classifier"].shape, params["targets"].shape[1])
        if sizes != (classifier.FEATURES, len(styles), len(styles)):
            raise ValueError(f"its seq2seq weights are not for {len(styles)} styles")
        name = base.Name(**settings["base"])
        if not (isinstance(name.source, str) and re.fullmatch("[0-9a-f]{64}", name.sha256)):
            raise ValueError("its base has no name, or no hash")
        if set(itertools.chain(*directions)) - set(styles):
            raise ValueError("its seq2seq directions are not between its styles")
        habits = bool(settings.get("keeps_verbs")), tuple(settings.get("tidy", ()))
        return cls(name, params, styles, directions, arrays["classifier"], *habits)
