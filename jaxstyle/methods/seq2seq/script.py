"""A rewrite as the decoder writes it: the spans that change, and the tokens for each.

At each step the decoder writes a token, or else opens the next span or finishes. What lies between
spans is copied, at no cost. "The soup was cold." takes three: open "cold", write "hot", finish.
"""

import difflib
import functools
import itertools
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from jaxstyle.methods.seq2seq.bart import BEGIN, END

if TYPE_CHECKING:
    from tokenizers import Tokenizer

START, CUT, INSERTED, WROTE = KINDS = range(4)  # What came before a step.
NONE = -1
Change = tuple[int, int, str]  # Words from and to, and the text that takes their place.
CAPITAL = "^"  # Ends a span's text to give the next word a capital, which is safer than respelling.
_REPEAT = 2.0
_WORD = re.compile(r" ?(?:\w+(?:['’]\w+)*|[^\w\s]+)|\s")


def split(text: str) -> list[str]:
    """The units of an edit, each with the space before it. Joined, they are a space and `text`."""
    return _WORD.findall(f" {text}")


def capital(word: str) -> str:
    """A word of `split`, with a first capital."""
    rest = word.lstrip(" ")
    return word.removesuffix(rest) + rest[:1].upper() + rest[1:]


def changes(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int, int]]:
    """The spans `old[a:b]` that become `new[c:d]`, as (a, b, c, d)."""
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
    return [(a, b, c, d) for tag, a, b, c, d in matcher.get_opcodes() if tag != "equal"]


class Source(NamedTuple):
    """A sentence's tokens between BEGIN and END. Word n starts at `bounds[n]`, and END is last."""

    words: list[str]
    tokens: list[int]
    bounds: list[int]


class Speller:
    """Turns words into the base's tokens, and back."""

    def __init__(self, tokenizer: "Tokenizer") -> None:
        tokenizer.encode_special_tokens = True  # A user's "<s>" is text.
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self._tokenizer = tokenizer
        self.spell = functools.lru_cache(1 << 16)(self._spell)

    def _spell(self, word: str) -> list[int]:
        text = word.encode(errors="replace").decode()
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def source(self, text: str) -> Source:
        words = split(text)
        spelt = list(map(self.spell, words))
        bounds = list(itertools.accumulate(map(len, spelt), initial=1))
        return Source(words, [BEGIN, *itertools.chain.from_iterable(spelt), END], bounds)

    def read(self, tokens: Sequence[int]) -> str:
        return self._tokenizer.decode(tokens, skip_special_tokens=False)


class Steps(NamedTuple):
    """What the decoder is told at each step.

    Attributes:
        tokens: The last token of the rewrite so far, whether it was copied or written.
        positions: That token's place in the rewrite.
        kinds: START, or what the step before did.
        opened, resumed: The latest span of the source, which ends where copying goes on.
    """

    tokens: Any
    positions: Any
    kinds: Any
    opened: Any
    resumed: Any


class Actions(NamedTuple):
    """What it does: write a token, or open a span; NONE for both finishes."""

    written: Any
    starts: Any
    stops: Any


FIRST = Steps(END, 0, START, 0, 0)


def after(step: Steps, action: Actions, copied: Any) -> Steps:
    """The next step, for numbers or arrays alike. `copied` is the token before the new span."""
    writes, opens = action.written != NONE, action.written == NONE
    return Steps(
        tokens=writes * action.written + opens * copied,
        positions=step.positions + writes + opens * (action.starts - step.resumed),
        kinds=writes * WROTE + opens * (CUT + (action.starts == action.stops)),
        opened=writes * step.opened + opens * action.starts,
        resumed=writes * step.resumed + opens * action.stops,
    )


def between(source: Source, target: Source, speller: Speller) -> list[Actions]:
    """The actions that make one sentence of another."""
    old, new, parts = source.words, target.words, []
    folded = [*map(capital, old)], [*map(capital, new)]
    for tag, a, b, c, d in difflib.SequenceMatcher(None, *folded, autojunk=False).get_opcodes():
        if tag != "equal":
            parts.append((a, b, target.tokens[target.bounds[c] : target.bounds[d]]))
            continue
        for n, (was, now) in enumerate(zip(old[a:b], new[c:d], strict=True), a):
            if was != now:
                marked = now == capital(was)
                parts.append((n, n + (not marked), speller.spell(CAPITAL if marked else now)))
    actions: list[Actions] = []
    opening = None
    for a, b, tokens in parts:
        if opening is not None and actions[opening].stops == source.bounds[a]:
            actions[opening] = actions[opening]._replace(stops=source.bounds[b])
        else:
            opening = len(actions)
            actions.append(Actions(NONE, source.bounds[a], source.bounds[b]))
        actions += [Actions(token, NONE, NONE) for token in tokens]
    return [*actions, Actions(NONE, NONE, NONE)]


def steps_of(source: Source, actions: Sequence[Actions]) -> list[Steps]:
    """The step at which each action is taken."""
    steps = [FIRST]
    for action in actions[:-1]:
        steps.append(after(steps[-1], action, source.tokens[action.starts - 1]))
    return steps


def repeats(tokens_NxC: Any, near_NxT: Any) -> Any:
    """The log-probability that each token gives up for being one of those `near`.

    Those are the tokens already written, and the source's on either side of the span. The decoder
    has read few of them, and would write "rude and rude" or "good good".
    """
    return _REPEAT * (tokens_NxC[:, :, None] == near_NxT[:, None]).any(-1)


def spans(source: Source, actions: Sequence[Actions], speller: Speller) -> list[Change] | None:
    """What a script changes, or None if it writes anything but printable text."""
    opened, found = [n for n, action in enumerate(actions) if action.written == NONE], []
    (mark,) = speller.spell(CAPITAL)
    for n, stop in itertools.pairwise(opened):
        a, b = map(source.bounds.index, (actions[n].starts, actions[n].stops))
        written = [action.written for action in actions[n + 1 : stop]]
        new, after = (
            speller.read([t for t in written if t != mark]),
            "".join(source.words[b : b + 1]),
        )
        marked = written[-1:] == [mark] and capital(after) != after
        found.append((a, b + marked, new + capital(after) * marked))
    return found if all(new.isprintable() and "\ufffd" not in new for *_, new in found) else None
