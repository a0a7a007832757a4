"""Gathers sentences and pairs from any reader, then cleans and splits them."""

import collections
import copy
import itertools
import re
import zlib
from collections.abc import Iterable, Mapping, Set

import numpy as np

from jaxstyle import corpora
from jaxstyle.runtime.errors import UserError
from jaxstyle.text import labelled
from jaxstyle.text.corpus import paired
from jaxstyle.text.corpus.splits import SPLITS, UNLABELLED, Audit, Corpus, Split
from jaxstyle.text.files.records import fold
from jaxstyle.text.labelled import Sentence
from jaxstyle.text.pairs import Pair, rows

DEV_SHARE, DEV_SENTENCES_PER_STYLE = 0.1, 1000  # Held-out dev is the smaller of the two.

_Attributes = Mapping[str, tuple[str, ...]]
_ByStyle = Mapping[str, list[Sentence]]


class CorpusBuilder:
    """Takes sentences and pairs in any order, until `build` makes them a corpus."""

    def __init__(self) -> None:
        self.audit = Audit()
        self._styles: dict[str, list[str]] = {}  # Of each attribute.
        self._sentences: dict[str, dict[str, list[Sentence]]] = {name: {} for name in SPLITS}
        self._pairs: dict[str, list[paired.Entry]] = {name: [] for name in SPLITS}
        self._links: set[tuple[str | None, str, str]] = set()

    def add(self, attribute: str, style: str, split: str, sentences: Iterable[str]) -> None:
        """Adds sentences, each of tokens joined by one space, to one style."""
        self.add_written(attribute, style, split, ((each, each) for each in sentences))

    def add_written(
        self, attribute: str, style: str, split: str, sentences: Iterable[Sentence]
    ) -> None:
        """Adds sentences, each as its tokens and its raw text, to one style."""
        if style not in self._styles.get(attribute, ()):
            self._check_name(style)
            self._styles.setdefault(attribute, []).append(style)
        self._sentences[split].setdefault(style, []).extend(sentences)

    def add_dataset(
        self,
        attribute: str,
        source: str,
        text_column: str | None = None,
        label_column: str | None = None,
        labels: labelled.Labels | None = None,
    ) -> None:
        """Adds the sentences of `tfds:NAME`, whose texts and labels are read as a table's are."""
        examples = corpora.read_rows(source, text_column, label_column)
        labels = labels or corpora.labels_of(source)
        styles = labelled.by_style(
            examples, labels, self.audit.skipped, source, label_column or "label"
        )
        for (style, split), sentences in styles.items():
            self.add_written(attribute, style, split, sentences)

    def add_pairs(
        self,
        pairs: Mapping[int, list[Pair]],
        name: str,
        attribute: str | None = None,
        split: str = "train",
        both_ways: bool = False,
    ) -> None:
        """Adds numbered rows of paired texts, which messages call `name`.

        For train they are aligned into sentences. For dev and test they stay whole.
        """
        for pair in itertools.chain.from_iterable(pairs.values()):
            self._links.add((attribute, pair.source_style, pair.target_style))
        for _, *styles in self._links:
            for style in styles:
                check_style_name(style)
        read = rows.read(pairs, name, whole=split != "train")
        self._pairs[split] += [paired.Entry(*each, both_ways) for each in read.pairs]
        self.audit.skipped += collections.Counter({"no words": read.wordless})
        self.audit.unaligned += read.unaligned
        self.audit.unrelated += read.unrelated
        if read.misaligned:
            self.audit.misaligned.setdefault(name, []).extend(read.misaligned)

    def build(self) -> Corpus:
        """Makes the corpus, holding dev out of train for each style that has none."""
        spelling, audit = self._spellings(), copy.deepcopy(self.audit)
        attributes = self._attributes(spelling)
        given = {
            name: [e._replace(pair=e.pair.restyled(spelling)) for e in entries]
            for name, entries in self._pairs.items()
        }
        unseen = [
            s for name in SPLITS[1:] for own in self._sentences[name].values() for s, _ in own
        ]
        entries = paired.split(given, unseen, audit)
        sides = {name: paired.sides(entries[name], cut=name == "train") for name in SPLITS}
        added = {name: _with_sides(self._sentences[name], sides[name]) for name in SPLITS}
        dev, test = _as_given(attributes, added["dev"]), _as_given(attributes, added["test"])
        train = _merged(attributes, added["train"], {*dev.sentences, *test.sentences}, audit)
        served = {style for style, own in self._sentences["dev"].items() if own}
        in_pairs = {s for e in entries["train"] for s in (e.source_tokens, e.target_tokens)}
        held_N = _held_out(attributes, train, served, in_pairs.union(*sides["train"].values()))
        if held_N.any():
            train, dev = train.select(~held_N), dev + train.select(held_N)
        pairs = {name: paired.pairs_of(entries[name]) for name in SPLITS}
        own = {style: frozenset(found) for style, found in sides["train"].items()}
        return Corpus(attributes, train, dev, test, audit, pairs, own)

    def _check_name(self, style: str) -> None:
        check_style_name(style)
        for attribute, styles in self._styles.items():
            if style in styles:
                raise UserError(
                    f"The style {style!r} is in {attribute!r} and in another attribute. "
                    "Give each style a name of its own."
                )

    def _spellings(self) -> dict[str, str]:
        """What each style of the pairs is called: `Formal` in a header is the style `formal`."""
        known = [*itertools.chain(*self._styles.values())]
        linked = sorted({style for _, *styles in self._links for style in styles})
        usual = {fold(style): style for style in linked + known}
        return {style: style if style in known else usual[fold(style)] for style in linked}

    def _attributes(self, spelling: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
        links = {(name, spelling[one], spelling[other]) for name, one, other in self._links}
        attributes = paired.attributes_of(self._styles, links)
        if not attributes:
            raise UserError("There are no labelled sentences to read.")
        for attribute, styles in attributes.items():
            if len(styles) < 2:
                raise UserError(
                    f"The attribute {attribute!r} has only the style {styles[0]!r}. "
                    "Give examples of two styles or more."
                )
        return {attribute: tuple(styles) for attribute, styles in attributes.items()}


def check_style_name(style: str) -> None:
    """Refuses a name that could not stand in a file name or in `--to=positive,past`."""
    if not style.isprintable() or not re.fullmatch(r"[^,=/\\]{1,64}", style):
        raise UserError(
            f"{style[:80]!r} cannot name a style: use 1 to 64 characters, without , = / or \\."
        )


def _with_sides(sentences: _ByStyle, sides: Mapping[str, Mapping[str, str]]) -> _ByStyle:
    """Each style's sentences, and then those of its pairs' sides that are not among them."""
    joined = collections.defaultdict(list, sentences)
    for style, found in sides.items():
        known = dict(joined[style])
        joined[style] = joined[style] + [side for side in found.items() if side[0] not in known]
    return joined


def _as_given(attributes: _Attributes, added: _ByStyle) -> Split:
    """Keeps order and repeats, so that rows line up with outputs and references."""
    sentences: list[Sentence] = []
    labels = []
    for column, styles in enumerate(attributes.values()):
        for label, style in enumerate(styles):
            sentences += added[style]
            labels.append(np.full((len(added[style]), len(attributes)), UNLABELLED, np.int32))
            labels[-1][:, column] = label
    return Split([s for s, _ in sentences], np.vstack(labels), [raw for _, raw in sentences])


def _merged(attributes: _Attributes, added: _ByStyle, unseen: Set[str], audit: Audit) -> Split:
    """One row for each distinct training sentence, with all of its labels."""
    columns = []
    for styles in attributes.values():
        label_of: dict[str, int] = {}
        conflicts = set()
        for label, style in enumerate(styles):
            conflicts.update([s for s, _ in added[style] if label_of.setdefault(s, label) != label])
            audit.duplicates += len(added[style])
        audit.duplicates -= len(label_of) + len(conflicts)
        audit.conflicts += len(conflicts)
        for sentence in conflicts:
            del label_of[sentence]
        columns.append(label_of)
    distinct = dict.fromkeys(itertools.chain.from_iterable(columns))
    sentences = [sentence for sentence in distinct if sentence not in unseen]
    audit.leaks = len(distinct) - len(sentences)
    labels_NxA = np.empty((len(sentences), len(columns)), np.int32)
    for column, label_of in enumerate(columns):
        labels_NxA[:, column] = [label_of.get(sentence, UNLABELLED) for sentence in sentences]
    raw_of = {s: raw for own in added.values() for s, raw in reversed(own) if raw is not s}
    return Split(sentences, labels_NxA, [raw_of.get(s, s) for s in sentences])


def _held_out(
    attributes: _Attributes, train: Split, served: Set[str], in_pairs: Set[str]
) -> np.ndarray:
    """Marks the unpaired sentences with the lowest hashes in each style that has no dev."""
    held_N = np.zeros(len(train), bool)
    free_N = np.array([sentence not in in_pairs for sentence in train.sentences], bool)
    for column, styles in enumerate(attributes.values()):
        for label, style in enumerate(styles):
            if style in served:
                continue
            rows_R = np.flatnonzero((train.labels_NxA[:, column] == label) & free_N)
            hashes = [zlib.crc32(train.sentences[row].encode()) for row in rows_R]
            count = min(int(DEV_SHARE * len(rows_R)), DEV_SENTENCES_PER_STYLE)
            held_N[rows_R[np.argsort(hashes)[:count]]] = True
    return held_N
