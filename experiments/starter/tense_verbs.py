"""The finite verbs of a parsed sentence, each with its spelling in both tenses."""

import functools
import re
from typing import Any, NamedTuple

import lemminflect

Token = Any  # spaCy's

MODALS = {"can": "could", "will": "would"}
_FINITE = ("VBD", "VBP", "VBZ")
_SUBJECTS = ("nsubj", "nsubjpass", "csubj", "csubjpass", "expl")
_HELPERS = ("aux", "auxpass")
_CLAUSES = ("ROOT", "ccomp", "advcl", "relcl", "conj", "parataxis", "pcomp", "csubj", "acl")
_PAST = {"bid": "bid", "quit": "quit", "dream": "dreamed", "spell": "spelled", "weave": "wove"}
_LEMMAS = {"'m": "be", "'re": "be", "'ve": "have", "lay": "lie", "bore": "bear", "wound": "wind"}
_PLURAL = {"we", "you", "they", "these", "those", "both", "many", "few", "several", "others"}
_SINGULAR = re.compile(r"he|she|it|this|that|one|each|what|(some|any|every|no)(one|body|thing)")
_AMOUNTS = {"lot", "couple", "number", "majority", "half", "rest", "bunch", "none", "dozen"}
_COLLECTIVES = {"staff", "cast", "police", "crew", "fish", "series", "media", "data", "plenty"}
# Fixed phrases, subjunctives, and contractions without an apostrophe, which the tagger misreads.
_DOUBTFUL = re.compile(
    r"\b(ain't|cannot|gotta|gonna|wanna|(do|does|did|is|was|are|were|ca|wo|have|has)nt|im|ive"
    r"|thats|theyre|youre|thank you|thanks|used to|had better|as it were|wish(es|ed)?|i mean"
    r"|its (a|an|the|not|just|so|very|like))\b|\w'd\b|('ve|'s|has|have) got\b|[`´]"
    r"|\b(you know|that is|that said),|\w '(s|t|m|ve|re)\b|[a-z]{2}[.!?][a-z]{2}"
    r"|^(hope|love|hate|guess)\b",
    re.IGNORECASE,
)


class Doubt(Exception):
    """The parse does not settle how a sentence changes."""


class Verb(NamedTuple):
    start: int
    end: int
    past: str
    present: str
    tense: str
    lemma: str
    third: bool  # Whether its present is that of the third person singular.
    frame: str  # "transitive", "intransitive", or "" where no other verb may stand in.


def finite_verbs(doc: Any) -> list[Verb]:
    """Raises Doubt unless every verb that may be finite is accounted for."""
    if _DOUBTFUL.search(doc.text.replace("’", "'")):
        raise Doubt
    found = []
    for token in doc:
        if token.tag_ in _FINITE:
            found.append(_verb(token))
        elif token.tag_ == "MD":
            found.append(_modal(token))
        elif _may_be_finite(token):
            raise Doubt
    return found


@functools.cache
def forms(lemma: str) -> tuple[str, str] | None:
    """The past and the third person's present, where the dictionary has them."""
    known = lemminflect.getAllInflections(lemma, "VERB")
    if "VBD" not in known or "VBZ" not in known:
        return None
    singular = min(known["VBZ"], key=lambda form: "-" in form)  # Not "re-does".
    return _PAST.get(lemma, known["VBD"][0]), singular


@functools.cache
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """By part of speech."""
    return dict(lemminflect.getAllLemmas(word))


def _word(token: Token) -> str:
    return str(token.lower_).replace("’", "'")


def _children(token: Token, *relations: str) -> list[Token]:
    return [child for child in token.children if child.dep_ in relations]


def _head(token: Token) -> Token:
    return token.head if token.dep_ in _HELPERS else token


def _may_be_finite(token: Token) -> bool:
    """Whether a word that is not tagged as a finite verb stands where one would."""
    word, known = _word(token), lemmas(_word(token))
    if word in ("is", "was", "are", "were", "has", "does", "did"):
        return True
    if token.pos_ not in ("VERB", "AUX"):
        before = _word(token.nbor(-1)) if token.i else ""
        if before in ("i", "he", "she", "we", "they", "who") and "VERB" in known:
            return "ADV" not in known
        if word == "'s":
            return before != "let" and (token.tag_ != "POS" or token.head.dep_ == "ROOT")
        if token.tag_ == "NNS" and "VERB" in known:
            return "NOUN" not in known or token.dep_ == "ROOT" or _follows_verb(token)
        return bool(_children(token, *_SUBJECTS)) and token.dep_ != "ccomp"
    if token.tag_ == "VBG" or _children(token, *_HELPERS):
        return False
    if token.tag_ == "VBN" and _children(token, "dobj") and token.dep_ != "conj":
        return True
    if token.dep_ in _HELPERS:
        return not any(c.i < token.i for c in _children(token.head, *_HELPERS)) and (
            bool(_children(token.head, *_SUBJECTS)) or token.head.dep_ == "conj"
        )
    if token.dep_ == "conj":
        first = token.head
        while first.dep_ == "conj" and first.tag_ not in _FINITE:
            first = first.head
        return first.tag_ in _FINITE or bool(_children(token, *_SUBJECTS))
    if _children(token, *_SUBJECTS):
        causes = {"let", "make", "see", "hear", "watch", "help", "have", "get"}
        caused = causes & {*lemmas(_word(token.head)).get("VERB", ())}
        return not (token.dep_ == "ccomp" and caused)
    return token.dep_ == "ROOT" and token.tag_ != "VB"


def _follows_verb(token: Token) -> bool:
    return bool(token.dep_ == "conj" and token.head.pos_ in ("VERB", "AUX"))


def _subject(verb: Token) -> Token:
    head = _head(verb)
    while not (found := _children(head, *_SUBJECTS)):
        if head.dep_ != "conj":
            raise Doubt
        head = head.head
    subject = found[-1]
    if subject.dep_ == "expl":
        return next(iter(_children(head, "attr")), subject)
    if _word(subject) in ("who", "which", "that") and head.dep_ == "relcl":
        return head.head
    return subject


def _is_third(subject: Token) -> bool | None:
    """Whether a subject is of the third person singular, if that is clear."""
    word = _word(subject)
    if subject.dep_.startswith("csubj"):
        return True
    if _children(subject, "conj"):
        return False if any(_word(c) == "and" for c in subject.subtree) else None
    if word == "i" or word in _PLURAL or word == "people":
        return False
    if word in _AMOUNTS or word in _COLLECTIVES:
        return None
    if _SINGULAR.fullmatch(word):
        return True
    return {"NN": True, "NNP": True, "NNS": False}.get(subject.tag_)


def _lemma(token: Token) -> str:
    word = _word(token)
    if word == "'s":
        head = _head(token)
        if head.tag_ != "VBN":
            return "be"
        if "been" in [_word(c) for c in (head, *head.children)] or _children(head, "dobj"):
            return "have"
        raise Doubt
    if word in _LEMMAS and (word[0] == "'" or token.tag_ == "VBD"):
        return _LEMMAS[word]
    for lemma in lemmas(word).get("VERB", ()):
        known = lemminflect.getAllInflections(lemma, "VERB")
        if forms(lemma) and (lemma == "be" or word in known.get(token.tag_, ())):
            return lemma
    raise Doubt


def _verb(token: Token) -> Verb:
    head, word, lemma = _head(token), _word(token), _lemma(token)
    if head.dep_ not in _CLAUSES or token.nbor(-1 if token.i else 0).text == "-":
        raise Doubt
    if any(c.i < token.i for c in _children(head, *_HELPERS)):
        raise Doubt
    if head.dep_ == "conj" and not _children(head, *_SUBJECTS):
        first = [*_children(head.head, *_HELPERS), head.head][0]
        if head == token and (first != head.head or first.tag_ not in _FINITE):
            raise Doubt
    subject = _subject(token)
    third, me = _is_third(subject), _word(subject) == "i"
    is_past = token.tag_ == "VBD" or word in ("was", "were")
    if not is_past or lemma == "be":
        shown = token.tag_ == "VBZ" or (word == "was" and not me)
        if third not in (None, shown) or (me and word in ("were", "are")):
            raise Doubt
        third = shown
    if third is None or (lemma == "lie" and not is_past and not _lies_somewhere(token)):
        raise Doubt
    past, singular = forms(lemma) or ("", "")
    present = singular if third else lemma
    if lemma == "be":
        me = me or word in ("am", "'m")
        past, present = ("was", "am") if me else ("was", "is") if third else ("were", "are")
        if me and token.doc[token.i + 1 : token.i + 2].text in ("n't", "n’t"):
            past, present = "wasn" + token.nbor().text[1:], "am not"
            if not is_past or subject.i > token.i:
                raise Doubt
            return Verb(token.idx, token.idx + 6, past, present, "past", lemma, False, "")
    if not is_past and past == lemma and not third and word in ("read", "put", "cut", "hit", "set"):
        raise Doubt
    return _spelt(token, past, present, is_past, lemma, third)


def _lies_somewhere(token: Token) -> bool:
    return any(_word(c) in ("in", "on", "down", "with", "ahead") for c in token.rights)


def _modal(token: Token) -> Verb:
    """can and will go with could and would. Other modals have one form."""
    word = _word(token)
    negated = token.doc[token.i + 1 : token.i + 2].text in ("n't", "n’t")
    if any(_word(c) == "have" for c in _children(token.head, "aux")):
        raise Doubt
    for present, past in [("ca", "could"), ("wo", "would")] if negated else MODALS.items():
        if word in (present, past):
            return _spelt(token, past, present, word == past, past, False)
    if word not in ("may", "might", "must", "should"):
        raise Doubt
    return Verb(token.idx, token.idx + len(token), token.text, token.text, "", word, False, "")


def _spelt(token: Token, past: str, present: str, is_past: bool, lemma: str, third: bool) -> Verb:
    other = present if is_past else past
    if token.text[0] in "'’":
        other = f" {other}"
    elif token.text.isupper():
        other = other.upper()
    elif token.text[0].isupper():
        if token.i:
            raise Doubt
        other = other.capitalize()
    past, present = (token.text, other) if is_past else (other, token.text)
    tense, end = "past" if is_past else "present", token.idx + len(token)
    return Verb(token.idx, end, past, present, tense, lemma, third, _frame(token, lemma))


def _frame(token: Token, lemma: str) -> str:
    if token.pos_ != "VERB" or lemma in ("be", "have", "do") or not token.is_lower:
        return ""
    if _children(token, "ccomp", "xcomp", "acomp", "prt", "dative", "oprd", "attr", "neg"):
        return ""
    if _children(token, "dobj"):
        return "transitive"
    return "intransitive" if _children(token, "prep") and token.dep_ != "relcl" else ""
