"""Holds a word method's English changes of tense to their verbs, and to their subjects' number."""

import itertools
from collections.abc import Sequence

from jaxstyle.text import verbs
from jaxstyle.text.protection.english import AUXILIARIES, DETERMINERS, FUNCTION_WORDS, OBJECTS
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
_ADVERBS |= {"too", "already", "sure", "once", "soon", "sometimes", "almost", "therefore"}
_OPENERS = {"but", "because", "when", "while", "if", "although", "though", "so", "then", "where"}
_OPENERS |= {"how", "why", "what", "until", "unless", "since", "as", "once"}
_JOINS = {"and", "or", "nor"}
_RELATIVES = {"who", "which", "that"}
_DISPUTED = 3.0  # The doubt of a verb that disagrees with its likely subject.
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
            asked = _at(words, start - 1) in AUXILIARIES  # As in "did they go".
            plain = _plain_subject(words, n) in {*_SUBJECTS, "it"}
            if (plain or _at(words, start) in _SUBJECTS) and not asked:
                return True
    return False


def doubts(old: Sequence[str], new: Sequence[str], tense: str) -> dict[str, float]:
    """Evidence of what `kept` cannot rule out. Each figure grows with the doubt."""
    same = [n for n, pair in enumerate(zip(old, new, strict=False)) if pair[0] == pair[1]]
    changed = [n for n in range(min(len(old), len(new))) if n not in same]
    numbered = [n for n in changed if tense == PRESENT and _is_verb(old[n], PAST)]
    likely = any(_likely_left(new, n, tense) for n in same)
    return {
        "verbs kept": 1.0,
        "verb left": 2.0 if unfinished(new, tense) else float(likely),
        "verbs perhaps left": min(sum(_may_be_left(new, n, tense) for n in same), 2),
        "number guessed": max((_number_doubt(old, n, new[n]) for n in numbered), default=0.0),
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
    before = _at(words, last)
    if before in FUNCTION_WORDS or before in ("be", "been", "being"):
        return before in {*_PRONOUNS, "and", "that", "who", "which"}
    return not _is_verb(before, tense) or (last > 0 and words[last - 1] in _DETERMINERS)


def _likely_left(words: Sequence[str], n: int, tense: str) -> bool:
    """Whether such a word follows a subject that it agrees with, and that has no other verb."""
    word, last = words[n], _before(words, n)
    if not _may_be_left(words, n, tense) or _is_verb(word, tense):
        return False
    before = _at(words, last)
    if before in _JOINS:  # As in "and tucked a bag in it".
        return _at(words, n + 1) in OBJECTS
    if before in _RELATIVES:
        return before != "that" or tense == PRESENT or _is_third(word)
    # With a verb of its own, a noun after "and" starts a clause.
    start = max((k + 1 for k in range(n) if words[k] in _JOINS), default=0)
    subject = _likely_subject(words[start:], n - start)
    if subject is None or (tense == PAST and _PRONOUNS[subject] != _is_third(word)):
        return False
    if before in _PRONOUNS:
        beside = _at(words, last - 1), _at(words, n + 1)  # As in "did you go" and "you guys were".
        return AUXILIARIES.isdisjoint(beside) and before not in _DETERMINERS
    phrase = itertools.takewhile(lambda w: not _opens(w), reversed(words[start:n]))
    if any(w.endswith("ing") or (tense == PAST and _is_verb(w, PAST)) for w in phrase):
        return False  # As in "she offered three reasons".
    ends = {*_JOINS, *_RELATIVES, *_SUBJECTS}
    clause = itertools.takewhile(lambda w: not (_opens(w) or w in ends), words[n + 1 :])
    return not any(w in AUXILIARIES or (tense == PAST and _is_verb(w, PAST)) for w in clause)


def _is_verb(word: str, tense: str) -> bool:
    """Whether a word can be a finite verb in a tense."""
    having = (word, tense) == ("have", PRESENT)
    return having or word in _FINITE[tense] or verbs.is_form(word, tense)


def _form(old: Sequence[str], n: int, word: str, tense: str) -> str:
    """What to write where a method put `word` for `old[n]`. Only a plain subject overrules it."""
    if word == old[n] or not _is_verb(word, tense):
        return word
    if tense == PRESENT and (subject := _plain_subject(old, n)):
        if old[n] in _BE[PRESENT]:
            return _be(subject)
        if _is_third(word) != _PRONOUNS[subject]:
            word = "goes" if _PRONOUNS[subject] else "go"
    if be := _BE[tense].get(old[n]):
        return word if old[n] == "was" and word in ("am", "'m") else be
    return verbs.mended(old[n], word, tense)


def _number_doubt(old: Sequence[str], n: int, word: str) -> float:
    """0 if a verb in the present suits its likely subject, 1 if none is found, and more if not."""
    if _plain_subject(old, n) or old[n] == "were":
        return 0.0
    subject = _likely_subject(old, n)
    if old[n] == "was":
        return _DISPUTED * ((word in ("am", "'m")) != (subject == "i"))
    return 1.0 if subject is None else _DISPUTED * (_is_third(word) != _PRONOUNS[subject])


def _be(subject: str) -> str:
    return "am" if subject == "i" else "is" if _PRONOUNS[subject] else "are"


def _is_third(word: str) -> bool:
    """Whether a verb in the present is in the third person singular."""
    return word.endswith("s") and not word.endswith(("ss", "us"))


def _at(words: Sequence[str], n: int) -> str:
    """A word, or a full stop beyond either end."""
    return words[n] if 0 <= n < len(words) else "."


def _opens(word: str) -> bool:
    """Whether a clause may start after a token."""
    return word in _OPENERS or not is_word(word)


def _before(words: Sequence[str], n: int) -> int:
    """The place of the last word before `n` that is no adverb, or -1."""
    n -= 1
    while n >= 0 and (words[n] in _ADVERBS or (words[n].endswith("ly") and words[n] != "family")):
        n -= 1
    return n


def _plain_subject(words: Sequence[str], n: int) -> str | None:
    """The pronoun beside the verb at `n`, if it can be nothing but its whole subject."""
    last = _before(words, n)
    before, earlier = _at(words, last), _at(words, last - 1)
    if before in _SUBJECTS:
        # "Tom and I" takes the same verbs as "I", but for "were". "Tom and he" does not.
        joined = earlier in _JOINS and (_PRONOUNS[before] or words[n] == "were")
        return None if joined and words[n] != "was" else before
    if before in _PRONOUNS:
        return before if _opens(earlier) and earlier != "as" else None
    after = _at(words, n + 1 + (_at(words, n + 1) == "n't"))
    asks = words[n] in AUXILIARIES and before != "," and (_opens(before) or before in _JOINS)
    subject = after in _SUBJECTS or (after == "you" and words[n] in ("do", "did", "were"))
    return after if asks and subject else None


def _likely_subject(words: Sequence[str], n: int) -> str | None:
    """A pronoun that could stand for what looks like the subject of the verb at `n`."""
    last = _before(words, n)
    before = _at(words, last)
    if before in _PRONOUNS:
        return before
    if before in _JOINS:  # The verb shares the subject of one before it.
        owners = (k for k in reversed(range(last)) if _is_verb(words[k], PAST))
        return next(filter(None, (_likely_subject(words, k) for k in owners)), None)
    first = last + 1
    while not _opens(_at(words, first - 1)):
        first -= 1
    phrase = words[first : last + 1]
    if phrase and phrase[0] in _DETERMINERS:
        phrase = phrase[1:]
    if not 0 < len(phrase) <= _NOUN_PHRASE or not FUNCTION_WORDS.isdisjoint(phrase):
        return None
    if before.endswith(("us", "is")):  # As "menus" and "bus" do.
        return None
    return "they" if before in _PLURALS or _is_third(before) else "it"
