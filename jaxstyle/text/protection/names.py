"""Names and titles, by their capitals and the words around them.

Inside a sentence a capital makes a name. Where every word may have one (at the start, in Title Case
and in ALL CAPS) it takes a further sign, such as a verb after it or its use elsewhere in the text.
"""

import itertools
import re
import sys
from collections.abc import Iterator, Sequence

from jaxstyle.text import sentences
from jaxstyle.text.protection import english
from jaxstyle.text.protection.english import FUNCTION_WORDS
from jaxstyle.text.protection.spans import Span
from jaxstyle.text.tokens import CLOSING_QUOTE, OPENING_QUOTE, Token

_OPENINGS = frozenset([":", "-", "--", "...", ".", "!", "?"])
_INTRODUCERS = frozenset(["at", "from", "named", "called", "mr.", "mrs.", "ms.", "dr.", "st."])
_CLAUSE_STARTS = frozenset([",", ";", "and", "but", "so", "because"])
_LISTED = re.compile(r"\s\d\d?\.\Z")  # As in "2.Carrie".
_PLACERS = frozenset(["to", "in", "by"])
# Verbs with two objects, the first of which is a name in "made LOST a hit".
_GIVERS = frozenset(["make", "makes", "made", "give", "gives", "gave", "find", "found", "rated"])
_DEGREES = frozenset(["very", "absolutely", "extremely", "totally", "truly"])
_LINKS = re.compile(r"(?:(?:of|the|and|in|on|for|a|de|del|la|le|du|van|von|n|&|'s|'|-|:) ){1,2}")
_DEMONYM = re.compile(r"\w+(?:ese|ian|ican|ean|ish|ench|reek|hai)")
_INNER_CAPITAL = re.compile(r"[a-z][A-Z]")
_AFTER_SUBJECT = re.compile(
    rf"(?:{'|'.join(english.AUXILIARIES)}|always|never|also|and (?:i|his|her)|, (?:our|my|who)"
    rf"|(?:\w+(?:ed|s)|took|made|gave|got|told|said|kept|brought) (?:{'|'.join(english.OBJECTS)})) "
)
_LONGEST = 4  # The most words of a name that its capitals do not bound.


def find(passages: Sequence[tuple[str, Sequence[Token]]]) -> list[list[Span]]:
    """The names in each passage of one text, given as plain text and its tokens."""
    read = [
        []
        if text.islower()
        else [_Sentence(text, run) for run in sentences.pieces(tokens, sys.maxsize)]
        for text, tokens in passages
    ]
    known = {each.written[i] for own in read for each in own for i in each.plain_names}
    return [[span for each in own for span in each.spans(known)] for own in read]


class _Sentence:
    def __init__(self, text: str, tokens: Sequence[Token]) -> None:
        self._tokens = tokens
        self._listed = _LISTED.search(text, max(tokens[0].start - 4, 0), tokens[0].start)
        self.written = [text[start:end] for _, start, end in tokens]
        self._words = [token.text for token in tokens]
        places = [i for i, word in enumerate(self.written) if word[0].isalpha()]
        self._openers = {i for i in places if i == places[0] or self._word(i - 1) in _OPENINGS}
        self._all_capitals = all(
            not self.written[i][0].islower() or self._words[i] in english.MINOR for i in places
        )
        self._capitals = {i for i in places if self.written[i][0].isupper()}
        self.plain_names = [i for i in self._capitals if self._is_plainly_name(i)]

    def spans(self, known: set[str]) -> Iterator[Span]:
        """Its names. `known` holds the words that are plainly names somewhere in the text."""
        named = {*self.plain_names, *self._quoted(), *self._introduced(), *self._shouted_titles()}
        named |= {i for i, word in enumerate(self.written) if _INNER_CAPITAL.search(word)}
        for i in sorted(self._capitals - named, reverse=True):
            if self._words[i] not in FUNCTION_WORDS and (
                self.written[i] in known or self._is_name_by_context(i, named)
            ):
                named.add(i)
        first = last = -1
        for i in sorted(named):
            if first >= 0 and i > last + 1 and not _LINKS.fullmatch(self._phrase(last + 1, i)):
                yield self._tokens[first].start, self._tokens[last].end
                first = -1
            first, last = (i if first < 0 else first), i
        if named:
            yield self._tokens[first].start, self._tokens[last].end

    def _is_plainly_name(self, i: int) -> bool:
        return not (
            self._all_capitals
            or i in self._openers
            or self._words[i] == "i"
            or self._shouted(i)
            or (self._word(i - 1) in _DEGREES and i + 1 not in self._capitals)
        )

    def _is_name_by_context(self, i: int, named: set[int]) -> bool:
        """For a word that opens a sentence, is shouted, or stands in a headline."""
        word, after = self._words[i], self._phrase(i + 1, i + 4)
        if self._shouted(i) and word.isascii() and not set(word) & set("aeiouy"):
            return True
        if self._all_capitals:
            return bool(self._listed)
        if self._shouted(i):
            is_noun = i in self._openers and bool(_AFTER_SUBJECT.match(after))
            is_noun |= self._word(i - 1) in _GIVERS and self._word(i + 1) in english.DETERMINERS
            return is_noun or (self._word(i - 1) in _PLACERS and not self._shouted(i - 1))
        if i not in self._openers:
            return False
        if i + 1 in named:  # "Best Buy has", unlike "Great Thai food".
            noun = self._word(i + 2)
            describes = noun.isalpha() and noun not in FUNCTION_WORDS and i + 2 not in named
            return not (describes and _DEMONYM.fullmatch(self._words[i + 1]))
        linked = self._word(i + 1) in ("of", "&") and bool({i + 2, i + 3} & named)
        return linked or bool(_AFTER_SUBJECT.match(after))

    def _introduced(self) -> Iterator[int]:
        """Words with capitals after "at" or "Mr.", up to a function word."""
        for start, word in enumerate(self._words):
            if word in _INTRODUCERS:
                for i in range(start + 1, start + 1 + _LONGEST):
                    if i not in self._capitals or self._words[i] in FUNCTION_WORDS:
                        break
                    yield i

    def _shouted_titles(self) -> Iterator[int]:
        """Several words in capitals amid prose: "It is BOILER ROOM", but not "a VERY BAD day"."""
        if self._all_capitals:
            return
        for upper, group in itertools.groupby(enumerate(self.written), lambda w: w[1].isupper()):
            run = [i for i, _ in group]
            if upper and len(run) > 1 and self._is_title(run[0], run[-1] + 1):
                yield from run

    def _is_title(self, start: int, stop: int) -> bool:
        """A long run is one where a noun would stand, and not a clause or what is said of one."""
        words, before, after = self._words[start:stop], self._word(start - 1), self._word(stop)
        if before in english.DETERMINERS:
            return False
        if not any(word in FUNCTION_WORDS or word.endswith("ly") for word in words):
            return True
        if len(words) < _LONGEST:
            return False
        if start in self._openers or before in _CLAUSE_STARTS:
            return after in english.AUXILIARIES or (after.isalpha() and after not in FUNCTION_WORDS)
        return before not in english.AUXILIARIES

    def _quoted(self) -> Iterator[int]:
        """A title in quotes: words with capitals, and no others but minor ones."""
        start = None
        for i, word in enumerate(self._words):
            if word == OPENING_QUOTE:
                start = i + 1
            elif word == CLOSING_QUOTE and start is not None:
                inside = [n for n in range(start, i) if self.written[n][0].isalpha()]
                major = [n for n in inside if self._words[n] not in english.MINOR]
                whole = start == 1 and i + 1 == len(self._words)
                if major and self._capitals.issuperset(major) and not whole:
                    yield from inside
                start = None

    def _shouted(self, i: int) -> bool:
        return len(self.written[i]) > 1 and self.written[i].isupper()

    def _word(self, i: int) -> str:
        return self._words[i] if 0 <= i < len(self._words) else ""

    def _phrase(self, start: int, stop: int) -> str:
        return "".join(f"{word} " for word in self._words[start:stop])
