"""Holds a word method's English changes of tense to their verbs, and to their subjects' number."""

from collections.abc import Sequence

from jaxstyle.text import verbs
from jaxstyle.text.protection.english import AUXILIARIES, DETERMINERS, FUNCTION_WORDS
from jaxstyle.text.tokens import is_word
from jaxstyle.text.verbs import PAST, PRESENT
from jaxstyle.text.vocabulary import Vocabulary

_OTHER = {PAST: PRESENT, PRESENT: PAST}
_BE = {  # By the target tense: each form of the other tense, and what it becomes.
    PAST: {"am": "was", "'m": "was", "is": "was", "are": "were", "'re": "were"},
    PRESENT: {"was": "is", "were": "are"},
}
_FINITE = {PRESENT: {*_BE[PAST], "has", "does", "'ve"}, PAST: {*_BE[PRESENT], "did"}}
# Whether each pronoun takes the third person singular. The first few are never objects.
_SUBJECTS = dict.fromkeys(["i", "we", "they"], False) | dict.fromkeys(["he", "she"], True)
_PRONOUNS = _SUBJECTS | {"you": False, "it": True, "this": True, "these": False, "those": False}
_PLURALS = {"people", "children", "men", "women", "police", "feet", "teeth", "both", "many"}
_DETERMINERS = DETERMINERS | {"most", "many", "both", "each", "every", "no"}
_ADVERBS = {"also", "just", "even", "still", "never", "always", "often", "then", "now", "all"}
_OPENERS = {"but", "because", "when", "while", "if", "although", "though", "so", "then", "where"}
_NOUN_PHRASE = 4  # The most words, after its determiner, in a subject whose number is told.


def applies(styles: Sequence[str], vocabulary: Vocabulary) -> bool:
    """Whether the styles are tenses, and the model's commonest words are English."""
    return verbs.is_tense(styles) and "the" in vocabulary.words[:50]


def kept(old: Sequence[str], new: Sequence[str], tense: str) -> list[str] | None:
    """A rewrite with the source's own verbs, each in its right form; None if it changes more."""
    words = list(new)
    if len(old) == len(new):
        words = [_form(old, n, word, tense) for n, word in enumerate(new)]
    changed = words != list(old) and verbs.keeps_verbs(" ".join(old), " ".join(words), tense)
    return words if changed else None


def unfinished(words: Sequence[str], tense: str) -> bool:
    """Whether a word is surely a finite verb of the other tense."""
    other = _OTHER[tense]
    for n, word in enumerate(words):
        if word in _FINITE[other]:
            return True
        if _is_verb(word, other) and not _is_verb(word, tense):
            start = _before(words, n)
            asked = start > 0 and words[start - 1] in AUXILIARIES  # As in "did they go".
            if start >= 0 and words[start] in _SUBJECTS and not asked:
                return True
    return False


def doubts(old: Sequence[str], new: Sequence[str], tense: str) -> dict[str, float]:
    """Evidence of what `kept` cannot rule out."""
    same = [n for n, pair in enumerate(zip(old, new, strict=False)) if pair[0] == pair[1]]
    changed = [n for n in range(min(len(old), len(new))) if n not in same]
    guessed = tense == PRESENT and any(
        _is_verb(old[n], PAST) and old[n] not in _BE[tense] and _singular(old, n) is None
        for n in changed
    )
    return {
        "verbs kept": 1.0,
        "verb left": float(unfinished(new, tense)),
        "verbs perhaps left": min(sum(_may_be_left(new, n, tense) for n in same), 2),
        "number guessed": float(guessed),
    }


def needs_change(words: Sequence[str], tense: str) -> bool:
    """Whether a sentence has a verb of the other tense, or may have one and has none of this."""
    if unfinished(words, tense):
        return True
    # Any noun may look like a verb in the present, and few words like one in the past.
    shown = any(_is_verb(w, PAST) for w in words) if tense == PAST else unfinished(words, PAST)
    return not shown and any(_may_be_left(words, n, tense) for n in range(len(words)))


def _may_be_left(words: Sequence[str], n: int, tense: str) -> bool:
    """Whether a word has the form of a verb of the other tense, and follows what could take one."""
    if not _is_verb(words[n], _OTHER[tense]) or words[n] in FUNCTION_WORDS - {"have", "had", "do"}:
        return False
    last = _before(words, n)
    before = words[last] if last >= 0 else "."
    if before in FUNCTION_WORDS or before in ("be", "been", "being"):
        return before in {*_PRONOUNS, "and", "that", "who", "which"}
    return not _is_verb(before, tense) or (last > 0 and words[last - 1] in _DETERMINERS)


def _is_verb(word: str, tense: str) -> bool:
    """Whether a word can be a finite verb in a tense."""
    if word in _FINITE[tense] or (word, tense) == ("have", PRESENT):
        return True
    return bool(verbs.mended(word, "", _OTHER[tense]))  # It fills the blank for a verb alone.


def _form(old: Sequence[str], n: int, word: str, tense: str) -> str:
    """What to write where a method put `word` for `old[n]`."""
    if word == old[n] or not _is_verb(word, tense):
        return word
    if be := _BE[tense].get(old[n]):
        return "am" if be == "is" and old[_before(old, n)] == "i" else be
    singular = _singular(old, n)
    like = word if singular is None else "goes" if singular else "go"
    form = verbs.mended(old[n], like, tense)
    return form if verbs.keeps_verbs(old[n], form, tense) else word


def _before(words: Sequence[str], n: int) -> int:
    """The place of the last word before `n` that is no adverb, or -1."""
    n -= 1
    while n >= 0 and (words[n] in _ADVERBS or (words[n].endswith("ly") and words[n] != "family")):
        n -= 1
    return n


def _singular(words: Sequence[str], n: int) -> bool | None:
    """Whether the verb at `n` has a third person singular subject, where that is plain."""
    last = _before(words, n)
    if last < 0:  # A question has its subject after the verb.
        return _PRONOUNS.get(words[n + 1]) if words[n] == "did" and words[n + 1 :] else None
    if words[last] in _PRONOUNS:
        return _PRONOUNS[words[last]]
    first = last + 1
    while first and is_word(words[first - 1]) and words[first - 1] not in _OPENERS:
        first -= 1
    phrase = words[first : last + 1]
    if phrase and phrase[0] in _DETERMINERS:
        phrase = phrase[1:]
    if not 0 < len(phrase) <= _NOUN_PHRASE or not FUNCTION_WORDS.isdisjoint(phrase):
        return None
    noun = phrase[-1]
    return not (noun in _PLURALS or (noun.endswith("s") and not noun.endswith(("ss", "us", "is"))))
