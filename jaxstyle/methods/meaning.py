"""Keeps a rewrite into an added style from turning a sentence's meaning round.

Examples differ from their opposites in more than style: polite paraphrases hold more negations, and
any text is sourer than a corpus of reviews. So a rewrite must keep its negations and its trained
attributes, unless the two sides differ in them so much that this is what the style is.
"""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from jaxstyle.methods.interface import Method, Profile, Sentence
from jaxstyle.nn.batches import Encoded
from jaxstyle.text import verbs

if TYPE_CHECKING:
    from jaxstyle.methods.words import Ids, WordMethod

_NEGATIONS = frozenset(
    "not n't no never nothing none nobody noone nowhere neither nor cannot hardly barely aint "  # noqa: SIM905
    "arent cant couldnt didnt doesnt dont hadnt hasnt havent isnt shouldnt wasnt werent wont "
    "wouldnt".split()
)
_APART = 0.25  # Two sides differ in an attribute if their shares of a style are this far apart.
_ALONE = 0.9  # A lone style needs this share: a classifier leans one way on any unfamiliar text.
_OPPOSITE = 0.6  # This far apart, they are as good as the attribute's own styles.
_SENTENCE_TURN, _PHRASE_TURN = 0.7, 0.9  # The change in a style's probability that is a reversal.


class Kept(NamedTuple):
    """What a rewrite may not change: its negations, and the trained attributes by name."""

    negations: bool
    attributes: dict[str, tuple[str, ...]]


def negations(words: Iterable[str]) -> int:
    """How many of the words, in corpus spelling, are English negations."""
    return sum(word in _NEGATIONS for word in words)


def profile(
    method: Method, examples: Sequence[Sentence], trained: Mapping[str, tuple[str, ...]]
) -> Profile:
    def shares(styles: tuple[str, ...]) -> dict[str, float]:
        means = np.exp(method.classify(examples, styles)).mean(0).tolist()
        return {style: round(mean, 3) for style, mean in zip(styles, means, strict=True)}

    negated = [negations(token.text for token in each.tokens) > 0 for each in examples]
    return {
        "negated": round(sum(negated) / len(negated), 3),
        "shares": {name: shares(styles) for name, styles in trained.items()},
    }


def kept(profiles: Mapping[str, Profile], source: str, target: str) -> Kept | None:
    """What must survive the way between two styles; None if neither has a profile."""
    sides = [profiles[name] for name in (source, target) if name in profiles]
    if not sides:
        return None
    one, other = sides[0], sides[-1]

    def differs(name: str) -> bool:
        own = one["shares"][name]
        if one is other:
            return max(own.values()) >= _ALONE
        return any(abs(own[style] - other["shares"][name][style]) >= _APART for style in own)

    trained = {name: tuple(own) for name, own in one["shares"].items()}
    same = {name: styles for name, styles in trained.items() if not differs(name)}
    low, high = sorted(each["negated"] for each in (one, other))
    negating = high >= _ALONE if one is other else high >= max(5 * low, low + 0.25)
    # A negation can carry an attribute such as sentiment, but never a tense.
    negating |= any(not verbs.is_tense(trained[name]) for name in trained.keys() - same.keys())
    return Kept(not negating, same)


def implied(profiles: Mapping[str, Profile], source: str, target: str) -> tuple[str, str] | None:
    """The change of trained style that the way between two added styles amounts to, if any.

    Examples often share a tense by the way, so any other attribute comes first. Those of a lone
    style have nothing to show what is by the way, and imply none.
    """
    if not {source, target} <= profiles.keys():
        return None
    found = []
    for name, before in profiles[source]["shares"].items():
        gains = {style: profiles[target]["shares"][name][style] - before[style] for style in before}
        way = min(gains, key=gains.__getitem__), max(gains, key=gains.__getitem__)
        if gains[way[1]] >= _OPPOSITE:
            found.append((not verbs.is_tense(way), gains[way[1]], way))
    return max(found)[-1] if found else None


def faithful(
    method: "WordMethod", keep: Kept | None, sources: Sequence["Ids"], found: list[list["Ids"]]
) -> list[list["Ids"]]:
    """Each source's rewrites that keep its meaning; none if the best does not.

    The runners-up of a reversal make the same edit with a worse word.
    """
    pairs = [(old, new) for old, own in zip(sources, found, strict=True) for new in own]
    if keep is None or not pairs:
        return found
    turned = iter(_turned(method, keep, pairs).tolist())
    marked = [[(ids, next(turned)) for ids in own] for own in found]
    return [[ids for ids, bad in own if not (bad or own[0][1])] for own in marked]


def _turned(method: "WordMethod", keep: Kept, pairs: list[tuple["Ids", "Ids"]]) -> np.ndarray:
    """Whether each rewrite changes what is kept, as a whole or in a phrase that it replaces."""
    turned_N = np.zeros(len(pairs), bool)
    if keep.negations:
        counts = [[negations(method.vocabulary.decode(ids)) for ids in pair] for pair in pairs]
        turned_N |= [before != after for before, after in counts]
    if not keep.attributes:
        return turned_N
    phrases = [(n, swap) for n, pair in enumerate(pairs) for swap in _swaps(*pair)]
    owners, compared = zip(*enumerate(pairs), *phrases, strict=True)
    limits = np.repeat([_SENTENCE_TURN, _PHRASE_TURN], [len(pairs), len(phrases)])
    read = method.read(Encoded.from_ids(ids for pair in compared for ids in pair))
    for styles in keep.attributes.values():
        chances = np.exp(method.log_chances(read, styles))
        turned_N[np.array(owners)[abs(chances[::2] - chances[1::2]).max(1) > limits]] = True
    return turned_N


def _swaps(old: "Ids", new: "Ids") -> list[tuple["Ids", "Ids"]]:
    steps = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(old[a:b], new[c:d]) for kind, a, b, c, d in steps if kind == "replace"]
