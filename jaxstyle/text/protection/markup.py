"""Takes HTML, Markdown and layout out of a text, and remembers where each mark stood."""

import bisect
import html
import operator
import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from jaxstyle.text.protection.spans import Span

# Every repeat that can fail late is bounded or possessive, so that a scan takes linear time.
_ATTRIBUTES = r"""(?:\s(?:[^<>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?){0,200}+)?/?>"""
_TARGET = r"\]\((?:[^()\n]{1,2000}+|\([^()\n]{0,200}+\)){0,9}+\)"
_MARKUP = re.compile(
    rf"""
    (?P<block>
        ^[ ]{{0,3}}(?P<fence>```|~~~)[^`\n]*+\n(?s:.*?)(?:^[ ]{{0,3}}(?P=fence)[`~]*|\Z)
      | ^(?:[ ]{{4}}|\t)(?=[^\n]*?(?:[=;{{}}]\s*?$|[ ]=[ ]|\w\())[^\n]*  # Indented code.
      | ^\w[\w ]{{0,30}}:(?=\t)  # The label of a field.
      | <!--(?s:.*?)(?:-->|\Z)
      | <(?P<verbatim>(?i:script|style|pre))(?=[\s>])(?s:.*?)(?:</(?i:(?P=verbatim))\s*>|\Z)
      | <[!?][^<>]*+>
      | !\[[^\[\]\n]*+{_TARGET} )
  | <(?P<element>(?i:code|kbd|samp|tt|var)){_ATTRIBUTES}
    (?P<code>(?s:.{{0,1000}}?))</(?i:(?P=element))>
  | (?P<atom>
        (?<![\w`])(?P<ticks>`{{1,3}})(?!`)(?:(?!'')[^\n]){{1,500}}?(?<!`)(?P=ticks)(?!`)
      | <(?:unk|[\w.+-]++@[\w.-]++|[a-z]++://[^\s<>]++)> | _num_
      | \b(?i:[a-z]{{2,10}}+://|www\.|mailto:)(?:[.,;:!?'*_~]*+(?:[^\s<>"()\[\].,;:!?'*_~]
                                                              |\([^\s()]*+\)))++
      | \$?\{{(?:[^{{}}\n]++|\{{[^{{}}\n]*+\}})*+\}} | <%[^<>\n]*+> | \[\[[^\[\]\n]++\]\]
      | \[[/^]?[\w =-]{{1,40}}+\](?!\()
      | %(?:\(\w++\)|\d\$)?[-+0]?\d{{0,2}}(?:\.\d)?[sdif@](?!\w) | %\w++%
      | (?<!\w)(?:[$@\#][^\W\d]\w*+|:[a-z_]{{2,}}+:) | \\[nrt] )
  | (?P<tag></?(?P<name>[A-Za-z][\w:.-]*+){_ATTRIBUTES})
  | (?P<entity>&(?:[A-Za-z]\w{{1,30}}|\#\d{{1,7}}|\#[xX][0-9a-fA-F]{{1,6}});)
  | (?P<link>\[(?=[^\[\]\n]*+{_TARGET})|{_TARGET})
  | (?P<emphasis>(?<!\\)(?:\*++|_++|~~))
  | (?P<wrap>(?<=[\w,])[ ]?\r?\n(?=[a-z])(?![a-z]{{1,4}}[.)][ ]))  # A line broken in mid-sentence.
  | (?P<gap>[\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029|]++)
    """,
    re.VERBOSE | re.MULTILINE,
)
_MAY_HAVE_MARKUP = re.compile(r"[^\w ,.!?'\"()/;-]|_|www\.", re.IGNORECASE)
_LIST_MARKS = re.compile(
    r"(?:[ ]*+(?:>|(?:[-*+•‣◦▪–]|#{1,6}"
    r"|\(?(?:\d{1,3}(?:\.\d{1,3})*|[A-Za-z]|[ivx]{2,4})[.)])[ ]))*+"
)
_INLINE_TAGS = frozenset(
    "a abbr b big cite del em font i ins mark q s small span strike strong sub sup u".split()  # noqa: SIM905
)


class Mark(NamedTuple):
    """Markup inside a sentence, at `raw[start:end]`.

    Attributes:
        shown: What stands for it in the plain text, at `at`. If nothing does, it `opens` or closes
            a stretch of words.
    """

    start: int
    end: int
    kind: Literal["tag", "link", "emphasis", "character", "atom"]
    shown: str = ""
    opens: bool = False
    at: int = 0


class Plain(NamedTuple):
    """The `text` that `raw[start:end]` is without its `marks`."""

    raw: str
    start: int
    end: int
    text: str
    marks: Sequence[Mark] = ()

    @property
    def atoms(self) -> list[Span]:
        """The code, placeholders and URLs in `text`."""
        return [(m.at, m.at + len(m.shown)) for m in self.marks if m.kind == "atom"]

    def place(self, position: int) -> int:
        """Where a position in `raw` is in `text`."""
        count = bisect.bisect_right(self.marks, position, key=operator.attrgetter("start"))
        if not count:
            return position - self.start
        mark = self.marks[count - 1]
        return mark.at + (len(mark.shown) + position - mark.end) * (position >= mark.end)


def stretches(raw: str) -> Iterator[Plain]:
    """The text between breaks: block markup, list marks, tabs, and line breaks that end a line."""
    start, marks = _after_list_marks(raw, 0), []
    position = start if _MAY_HAVE_MARKUP.search(raw) else len(raw)
    while match := _MARKUP.search(raw, position):
        position = match.end()
        if mark := _inline(match):
            marks.append(mark)
            continue
        if start < match.start():
            yield _plain(raw, start, match.start(), marks)
        start = position = _after_list_marks(raw, position)
        marks = []
    if start < len(raw):
        yield _plain(raw, start, len(raw), marks)


def _after_list_marks(raw: str, position: int) -> int:
    return match.end() if (match := _LIST_MARKS.match(raw, position)) else position


def _inline(match: re.Match[str]) -> Mark | None:
    """The mark that a match is, or None if it is a break."""
    text, (start, end) = match[0], match.span()
    match match.lastgroup:
        case "code":
            return Mark(start, end, "atom", f"`{' '.join(match['code'].split())}`")
        case "atom":
            return Mark(start, end, "atom", text)
        case "entity":
            return Mark(start, end, "character", html.unescape(text).strip() or " ")
        case "wrap":
            return Mark(start, end, "character", " ")
        case "link":
            return Mark(start, end, "link", opens=text == "[")
        case "emphasis":
            return Mark(start, end, "emphasis")
        case "tag" if match["name"].lower() in _INLINE_TAGS:
            return Mark(start, end, "tag", opens=text[1] != "/")
    return None


def _plain(raw: str, start: int, end: int, marks: list[Mark]) -> Plain:
    parts, placed, position, length = [], [], start, 0
    for mark in _paired(raw, marks) if marks else ():
        length += mark.start - position
        placed.append(mark._replace(at=length))
        parts += [raw[position : mark.start], mark.shown]
        position, length = mark.end, length + len(mark.shown)
    return Plain(raw, start, end, "".join(parts) + raw[position:end], placed)


def _paired(raw: str, marks: list[Mark]) -> list[Mark]:
    """Stars and underscores are emphasis only in pairs around words, unlike in `f***` or `a_b`."""
    kept, waiting = [], dict[str, list[Mark]]()
    for mark in marks:
        if mark.kind != "emphasis":
            kept.append(mark)
            continue
        before, after = raw[mark.start - 1 : mark.start], raw[mark.end : mark.end + 1]
        openers = waiting.setdefault(raw[mark.start], [])
        if openers and before.strip() and not after.isalnum():
            kept += [openers.pop()._replace(opens=True), mark]
        elif after.strip() and not before.isalnum():
            openers.append(mark)
    return sorted(kept)
