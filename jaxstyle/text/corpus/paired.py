"""Fits pairs into a corpus: their attributes, their share of dev, and their sides as sentences."""

import collections
import zlib
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from jaxstyle.runtime.errors import UserError
from jaxstyle.text import labelled, tokens
from jaxstyle.text.corpus.splits import DEFAULT_ATTRIBUTE, Audit
from jaxstyle.text.labelled import Sentence
from jaxstyle.text.pairs import Pair
from jaxstyle.text.sentences import MAX_TOKENS

DEV_SHARE, DEV_SOURCES = 0.05, 300  # For each two styles, held-out dev is the smaller of these.


class Entry(NamedTuple):
    """A pair with the tokens of its sides, and whether it is to be learnt backwards too."""

    pair: Pair
    source_tokens: str
    target_tokens: str
    both_ways: bool

    @property
    def styles(self) -> frozenset[str]:
        return frozenset([self.pair.source_style, self.pair.target_style])


def attributes_of(
    existing: Mapping[str, Iterable[str]], links: Set[tuple[str | None, str, str]]
) -> dict[str, list[str]]:
    """Each attribute's styles, given links of an attribute's name (or None) and two styles.

    Linked styles are of one attribute. It keeps a name that was given, and otherwise is called
    "style" or, if that would not tell it apart, after its styles.
    """
    named = {name: list(styles) for name, styles in existing.items()}
    for name, *styles in sorted(link for link in links if link[0]):
        named.setdefault(str(name), []).extend(styles)
    root = _roots([*named.values(), *(link[1:] for link in links)])
    groups: dict[str, list[str]] = collections.defaultdict(list)
    for style in sorted(root):
        groups[root[style]].append(style)
    names: dict[str, str] = {}
    for name, styles in named.items():
        other = names.setdefault(root[styles[0]], name)
        if other == DEFAULT_ATTRIBUTE:
            names[root[styles[0]]] = name
        elif name not in (other, DEFAULT_ATTRIBUTE):
            raise UserError(
                f"The pairs tie the attributes {other!r} and {name!r} together. A pair's two "
                "styles are of one attribute, and each style needs a name of its own."
            )
    rest = [group for group in groups if group not in names]
    alone = len(rest) == 1 and DEFAULT_ATTRIBUTE not in names.values()
    names |= {group: DEFAULT_ATTRIBUTE if alone else "-".join(groups[group]) for group in rest}
    return {name: groups[group] for group, name in names.items()}


def split(
    given: Mapping[str, Sequence[Entry]], unseen: Iterable[str], audit: Audit
) -> dict[str, list[Entry]]:
    """Removes repeats and leaks from train, and holds dev out for styles with no dev pairs."""
    train, dev, test = (list(given[name]) for name in ("train", "dev", "test"))
    if not train:
        return {"train": train, "dev": dev, "test": test}
    distinct: dict[Pair, Entry] = {}
    for entry in train:
        if entry.both_ways or entry.pair not in distinct:
            distinct[entry.pair] = entry
    audit.pair_duplicates = len(train) - len(distinct)
    hidden = {*map(_content, unseen), *(side for entry in dev + test for side in _contents(entry))}
    contents = {e: sides for e in distinct.values() if hidden.isdisjoint(sides := _contents(e))}
    held = _held_out(contents, {entry.styles for entry in dev})
    new = {entry: sides for entry, sides in contents.items() if sides[0] in held}
    asked = held | {target for entry, (_, target) in new.items() if entry.both_ways}
    train = [entry for entry, sides in contents.items() if asked.isdisjoint(sides)]
    audit.pair_leaks = len(distinct) - len(new) - len(train)
    return {"train": train, "dev": [*dev, *new], "test": test}


def pairs_of(entries: Sequence[Entry]) -> list[Pair]:
    """The pairs as given, then the reverse of those that go both ways, each once."""
    backwards = (entry.pair.reversed() for entry in entries if entry.both_ways)
    return list(dict.fromkeys([*(entry.pair for entry in entries), *backwards]))


def sides(entries: Iterable[Entry], cut: bool) -> dict[str, dict[str, str]]:
    """For each style, the raw text of each tokenised sentence that a pair changes or writes."""
    found: dict[str, dict[str, str]] = collections.defaultdict(dict)
    for pair, source_tokens, target_tokens, _ in entries:
        source = dict(_pieces((source_tokens, pair.source), cut))
        target = dict(_pieces((target_tokens, pair.target), cut))
        for style, own, other in [
            (pair.source_style, source, target),
            (pair.target_style, target, source),
        ]:
            for sentence, raw in own.items():
                if sentence not in other:
                    found[style].setdefault(sentence, raw)
    return found


def _pieces(side: Sentence, cut: bool) -> list[Sentence]:
    return labelled.cut(side[1]) if cut and side[0].count(" ") >= MAX_TOKENS else [side]


def _content(sentence: str) -> str:
    """A tokenised sentence without its punctuation."""
    return " ".join(filter(tokens.is_word, sentence.split()))


def _contents(entry: Entry) -> tuple[str, str]:
    return _content(entry.source_tokens), _content(entry.target_tokens)


def _held_out(contents: Mapping[Entry, tuple[str, str]], served: Set[frozenset[str]]) -> set[str]:
    """The sources for dev, whatever their order.

    Pairs that share a side stay together. Where that ties too many together to fill dev, as when
    all have the same few rewrites, single sources make up the rest.
    """
    sources = {(entry.styles, source) for entry, (source, _) in contents.items()}
    sizes = collections.Counter(styles for styles, _ in sources)
    room = +collections.Counter(
        {s: min(int(DEV_SHARE * n), DEV_SOURCES) for s, n in sizes.items() if s not in served}
    )
    held: set[str] = set()
    for root in (_roots(contents.values()), {}):
        groups: dict[str, list[tuple[frozenset[str], str]]] = collections.defaultdict(list)
        for styles, source in sources if room else ():
            if source not in held:
                groups[root.get(source, source)].append((styles, source))
        for key in sorted(groups, key=lambda key: (zlib.crc32(key.encode()), key)):
            if room and (needed := collections.Counter(s for s, _ in groups[key])) <= room:
                room -= needed
                held.update(source for _, source in groups[key])
    return held


def _roots(groups: Iterable[Sequence[str]]) -> dict[str, str]:
    """For each member of a group, the least of all that overlapping groups connect it with."""
    parent: dict[str, str] = {}

    def find(member: str) -> str:
        while (above := parent.setdefault(member, member)) != member:
            parent[member] = member = parent[above]
        return member

    for group in groups:
        tops = [find(member) for member in group]
        parent.update(dict.fromkeys(tops, min(tops)))
    return {member: find(member) for member in parent}
