"""Splits a line into sentences, and long sentences into pieces that a model can take."""

import itertools
from collections.abc import Sequence

from jaxstyle.text.tokens import CLITICS, OPENING_QUOTE, SENTENCE_ENDS, Token, is_word, stand_apart

MAX_TOKENS = 31  # The longest sentence of a corpus, and the most that a word-level network reads.

_STRONG_PAUSES = frozenset([*";:-)；：）", "--", "...", *SENTENCE_ENDS])
_WEAK_PAUSES = frozenset(",，、،")
_OPENERS = frozenset([*"([（「『《¿¡", OPENING_QUOTE])
_SHORT_WORD = 3  # Words this short are mostly function words, in any language with spaces.
_FRAGMENT = 4  # A piece of fewer tokens gives a model little to go on.


def pieces(tokens: Sequence[Token], max_tokens: int) -> list[list[Token]]:
    """Splits tokens into runs of at most `max_tokens` that, joined, are all of the tokens.

    Each sentence is a piece, and a longer one is cut at its clearest pauses. A line that was
    tokenised before is taken to be one sentence if it fits.
    """
    return list(itertools.chain.from_iterable(in_pieces(tokens, max_tokens)))


def in_pieces(tokens: Sequence[Token], max_tokens: int) -> list[list[list[Token]]]:
    """The `pieces` of each sentence."""
    if max_tokens < 1:
        raise ValueError(f"max_tokens must be at least 1, not {max_tokens}.")
    if not tokens:
        return []
    if len(tokens) <= max_tokens and stand_apart(tokens):
        return [[list(tokens)]]
    return [_cut(sentence, max_tokens) for sentence in _sentences(tokens)]


def _sentences(tokens: Sequence[Token]) -> list[list[Token]]:
    """Closing quotes, further marks and emoji stay with the sentence that they follow."""
    starts, has_word, ended = [0], False, False
    for i, token in enumerate(tokens):
        if token.text in SENTENCE_ENDS:
            ended = has_word
        elif ended and _can_open(tokens, i):
            starts.append(i)
            has_word, ended = is_word(token.text), False
        elif not has_word:
            has_word = is_word(token.text)
    return [list(tokens[a:b]) for a, b in itertools.pairwise([*starts, len(tokens)])]


def _can_open(tokens: Sequence[Token], i: int) -> bool:
    """Whether a piece can start at a token: a word, or a mark that leans on the next word."""
    text = tokens[i].text
    if is_word(text):
        return text not in CLITICS
    leans = (
        i + 1 < len(tokens)
        and tokens[i - 1].end < tokens[i].start
        and tokens[i].end == tokens[i + 1].start
        and is_word(tokens[i + 1].text)
    )
    return leans or text in _OPENERS


def _cut(sentence: list[Token], max_tokens: int) -> list[list[Token]]:
    """Finds the cuts of least total cost; among equals, the most even ones."""
    if len(sentence) <= max_tokens:
        return [sentence]
    length_costs = [(n / max_tokens) ** 2 + 6 * (n < _FRAGMENT) for n in range(max_tokens + 1)]
    # best[end] is the cost of sentence[:end] and a cut after it, and where its last piece starts.
    best = [(0.0, 0)]
    for end in range(1, len(sentence) + 1):
        starts = range(max(0, end - max_tokens), end)
        cost, start = min((best[s][0] + length_costs[end - s], s) for s in starts)
        best.append((cost + (_cut_cost(sentence, end) if end < len(sentence) else 0), start))
    cut, end = [], len(sentence)
    while end:
        cut.append(sentence[best[end][1] : end])
        end = best[end][1]
    return cut[::-1]


def _cut_cost(tokens: Sequence[Token], i: int) -> float:
    """The cost of a cut before token `i`."""
    before, after = tokens[i - 1].text, tokens[i].text
    if not _can_open(tokens, i) or before in _OPENERS:
        return 100
    if before in _STRONG_PAUSES or after in _OPENERS:
        return 1
    if before in _WEAK_PAUSES:
        return 2
    if tokens[i - 1].end == tokens[i].start:
        return 12
    return 8 + (len(after) > _SHORT_WORD) + 2 * (len(before) <= _SHORT_WORD)
