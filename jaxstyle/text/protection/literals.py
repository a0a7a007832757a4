"""Numbers with their units, and addresses: text that means what it says to the letter."""

import itertools
import re
from collections.abc import Iterator, Sequence

from jaxstyle.text.protection.english import FUNCTION_WORDS
from jaxstyle.text.protection.spans import Span, joined, overlapping
from jaxstyle.text.tokens import Token, tokenize

_UNIT = r"""(?:
    (?:sec(?:ond)?|min(?:ute)?|hour|hr|day|night|week|month|year|yr|decade|dollar|buck|cent|euro
      |pound|lb|ounce|oz|(?:kilo|milli|centi)?(?:gram|met(?:er|re)|lit(?:er|re))|kilo|ton|gallon
      |pint|quart|cup|tsp|tbsp|mile|yard|acre|degree|calorie|watt|volt|hundred|thousand|[mb]illion)s?
  | inch(?:es)? | f(?:oo|ee)t | ft | percent | o['’]clock | [ap]\.?m | mph | k?m | [cm]m | [km]?g
  | m?l | ms | [kmgt]b | [kmg]?hz | usd | eur | gbp )\b"""
_NUMBER = re.compile(
    rf"""
    (?:[$€£¥₹\#][ ]?|(?<!\w)[-+−~])? \d++(?:(?:[-–.,:/x]|[ ](?:out[ ]of|to|/)[ ])\d++)*+ [a-z]*+\+?
    (?: [ ]?(?:[%$€£¥]|°[cf]?) | [ -](?:{_UNIT}|stars?\b)
      | (?:[ ][a-z]++){{1,3}}?[ ](?:street|st|avenue|ave|road|rd|boulevard|blvd|lane)\b )*
  | [¼-¾⅐-⅞](?:[ ]{_UNIT})?
  | \b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]{{3,5}}teen
        |(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[ -][a-z]{{3,5}})??)(?:[ -]{_UNIT})+
    """,
    re.VERBOSE | re.IGNORECASE,
)
_DOTTED = re.compile(r"(?<![\w.+-])[\w+-]++(?:[.@][\w+-]++)++(?P<path>/\S*[\w/=])?")
_PATH = re.compile(r"(?<![^\s(\"])(?:[A-Z]:\\|~?/(?=[\w.-]++/)|\.{1,2}/)[\w./\\-]*[\w/]")
_ENDINGS = re.compile(
    r"(?i)com|org|net|edu|gov|info|[a-z]?html|jsonl?|ya?ml|toml|(?:doc|xls|ppt)x|jpeg|webp|tiff"
    r"|java|ipynb|parquet|pdf|txt|jpg|png|exe"
)
_RUN_ON = re.compile(r"(?<=\w)(\.)(?=[^\W\d])")


def read(text: str, atoms: Sequence[Span]) -> tuple[list[Token], list[Span]]:
    """The tokens of plain text, and the spans of its literals.

    An address is one token, as each of the `atoms` is. A full stop with no space after it, that is
    in no address, is a token of its own.
    """
    tokens, numbers = tokenize(text), [match.span() for match in _NUMBER.finditer(text)]
    if _RUN_ON.search(text) or "/" in text or "\\" in text or "@" in text:
        atoms = joined([*atoms, *_addresses(text)])
        tokens = [part for token in tokens for part in _parted(token, text, atoms)]
    return (_merged(tokens, text, atoms) if atoms else tokens), joined([*atoms, *numbers])


def _addresses(text: str) -> Iterator[Span]:
    """E-mail addresses, domains, paths and file names, and such abbreviations as `e.g.`."""
    yield from (match.span() for match in _PATH.finditer(text))
    for match in _DOTTED.finditer(text):
        first, last = match[0].partition(".")[0], match[0].rpartition(".")[2]
        may_end = last.islower() and last not in FUNCTION_WORDS
        if (
            "@" in match[0]
            or (match["path"] and last[0].islower())
            or _ENDINGS.fullmatch(last)
            or (len(first) == 1 and (last.islower() or len(last) == 1))
            or (may_end and (len(last) <= 3 or len(first) <= 2 or "_" in match[0]))
        ):
            yield match.span()


def _parted(token: Token, text: str, atoms: Sequence[Span]) -> Iterator[Token]:
    if "." not in token.text[1:-1] or overlapping(atoms, token.start, token.end):
        yield token
        return
    offset = token.start
    for part in _RUN_ON.split(text[token.start : token.end]):
        yield from (Token(word, offset + a, offset + b) for word, a, b in tokenize(part))
        offset += len(part)


def _merged(tokens: list[Token], text: str, atoms: Sequence[Span]) -> list[Token]:
    merged = []
    for atom, group in itertools.groupby(tokens, lambda t: overlapping(atoms, t.start, t.end)[:1]):
        run = list(group)
        if atom and len(run) > 1:
            start, end = run[0].start, run[-1].end
            run = [Token("_".join(text[start:end].split()), start, end)]
        merged += run
    return merged
