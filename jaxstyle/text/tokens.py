"""Tokens in the spelling of the Yelp corpus, each with its place in the raw text.

That spelling is the Penn Treebank's in lower case: clitics stand alone (`do n't`, `it 's`), double
quotes open with two backticks and close with two apostrophes, and a number is `_num_`.
"""

import functools
import itertools
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import regex

NUMBER = "_num_"
OPENING_QUOTE, CLOSING_QUOTE = "``", "''"
CLITICS = frozenset(["n't", "'s", "'m", "'d", "'re", "'ve", "'ll"])
SENTENCE_ENDS = frozenset(".!?。！？｡؟۔।॥።")


class Token(NamedTuple):
    """A word as models see it, and the span `raw[start:end]` that it came from."""

    text: str
    start: int
    end: int


# Scripts written without spaces, in which each character is a token.
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}_]--[{UNSPACED_SCRIPTS}\ufe0f\u20e3]]"
_CLITIC = rf"(?i:n['’]t|['’](?:s|m|d|re|ve|ll))(?!{_LETTER}|-{_LETTER})"
_RUN = rf"(?:(?!{_CLITIC}){_LETTER})+"
_JOINER = rf"[-/*\u00ad\u200c\u200d]|(?!{_CLITIC})['’]|\.(?=\p{{Ll}})|(?<=\d)[.,:](?=\d)"
_TOKEN = regex.compile(
    rf"""
      (?i:https?://|www\.)[[!-~{_LETTER}]--["<>]]*[{_LETTER}/=]
    | (?a:\w[\w.+-]{{0,63}}@[\w-]{{1,63}}(?:\.[\w-]{{1,63}})+)
    | <unk> | -[lr][rsc]b- | `` | '' | \.{{2,}} | -{{2,}} | \*{{2,}}
    | [\d\#*]\ufe0f?\u20e3 | \p{{Regional_Indicator}}{{1,2}}
    | {_CLITIC}
    | (?i:can(?=not\b))
    | (?:(?i:mrs?|ms|dr|st|vs)\.|(?:[A-Za-z]\.){{2,4}}|[B-HJ-Zb-hj-z]\.|[wW]/)(?!{_LETTER}|\.)
    | {_RUN}(?:(?:{_JOINER}){_RUN})*(?:\++(?!{_LETTER}))?
    | (?![\p{{Cc}}\p{{Cf}}\p{{Cs}}])\X
    """,
    regex.VERBOSE | regex.VERSION1,
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_CHUNK = re.compile(r"\S+")
# A line that has been tokenised before: its words are kept whole, odd ones (`it;`, `-the`) too.
_TOKENIZED = re.compile(r"(?:(?:[a-z_;`+@>|{}\\^*/-]++|n't|'[a-z]++|''|\.\.\.|[!-/:-@]) )++[.!?]")
_SPELLINGS = {"“": OPENING_QUOTE, "”": CLOSING_QUOTE, "‘": "'", "…": "...", "—": "--", "–": "-"}
_LONGEST_CACHED = 24


def tokenize(raw: str) -> list[Token]:
    """Splits text into tokens. Only spaces and invisible characters lie between their spans."""
    if _TOKENIZED.fullmatch(raw):
        return [Token(chunk[0], *chunk.span()) for chunk in _CHUNK.finditer(raw)]
    tokens = []
    for chunk in _CHUNK.finditer(raw):
        offset = chunk.start()
        for text, start, end in _split(chunk[0]):
            tokens.append(Token(text, offset + start, offset + end))
    return tokens


def words(raw: str) -> list[str]:
    """The texts of `tokenize(raw)`, found faster."""
    if _TOKENIZED.fullmatch(raw):
        return raw.split()
    return [token.text for chunk in raw.split() for token in _split(chunk)]


def is_word(text: str) -> bool:
    """Whether a token holds a letter or a digit, unlike punctuation and emoji."""
    return text.isalnum() or any(map(str.isalnum, text))


def stand_apart(tokens: Sequence[Token]) -> bool:
    """Whether every token is spaced from the next, as in text that was tokenised before."""
    return all(left.end < right.start for left, right in itertools.pairwise(tokens))


def _split(chunk: str) -> tuple[Token, ...]:
    return _scan_cached(chunk) if len(chunk) <= _LONGEST_CACHED else _scan(chunk)


def _scan(chunk: str) -> tuple[Token, ...]:
    """Tokenises a run of text with no space in it."""
    return tuple(Token(_spell(match), *match.span()) for match in _TOKEN.finditer(chunk))


_scan_cached = functools.lru_cache(maxsize=1 << 16)(_scan)


def _spell(match: regex.Match[str]) -> str:
    text, (start, end), chunk = match[0], match.span(), match.string
    if text == '"':
        opens = (start == 0 or chunk[start - 1] in "([{-—") and end < len(chunk)
        return OPENING_QUOTE if opens else CLOSING_QUOTE
    if _NUMBER.fullmatch(text):
        return NUMBER
    if text.startswith(".."):
        return "..."
    return _SPELLINGS.get(text) or unicodedata.normalize("NFC", text.lower().replace("’", "'"))
