"""Past or present: labels for English sentences, from a part-of-speech tagger.

The tagger is HanTa (Wartena, 2019), which uses the CLAWS5 tags of the British National Corpus. In a
verb's tag the last letter is the form: D past, Z third person, B other present, N participle,
I infinitive.
"""

import functools
import importlib.resources
import re
from typing import Any, NamedTuple

from jaxstyle.runtime.errors import UserError
from jaxstyle.text import tokens
from jaxstyle.text.verbs import PAST, PRESENT

MAX_WORDS = 1000

_LONGEST_WORD = 24  # The tagger's time is quadratic in the length of an unknown word.
_SUBJECTS = frozenset(["i", "we", "you", "they", "he", "she"])
_MODAL_TENSES = {"can": PRESENT, "ca": PRESENT, "could": PAST}
_FORM_TENSES = {"D": PAST, "Z": PRESENT, "B": PRESENT}
_SAME_IN_THE_PAST = frozenset(["cut", "hit", "let", "put", "quit", "set", "shut"])
_OBJECT_TAGS = frozenset(["AT0", "DPS", "DT0", "PNP", "CRD"])

# Contractions that lost their apostrophe (`didnt`, `didn t`, `it s`), which the tagger cannot read.
_RESPELLINGS = [
    (re.compile(rf"(?<!\S){pattern}(?!\S)"), spelling)
    for pattern, spelling in [
        (r"(do|does|did|is|are|was|were|ha[sd]|have|ca|wo|ai|could|would|should)n ?t", r"\1 n't"),
        (r"(it|that|there|here|what|he|she|who|let) s", r"\1 's"),
        (r"(that|there|what|he|she)s", r"\1 's"),
        (r"(i|you|we|they) (m|re|ve|ll|d)", r"\1 '\2"),
        (r"(i|you|they)(m|re|ve)", r"\1 '\2"),
        (r"its(?= (?:an?|the|not|so|just|always|too|been|all|really|like|kind of) )", "it 's"),
        (rf"{tokens.NUMBER}|num_num", "two"),
    ]
]


class _Tagged(NamedTuple):
    word: str
    tag: str


_EDGE = _Tagged("", "")


def label(sentence: str) -> str | None:
    """The tense of a raw or tokenised sentence, or None if it has both tenses or neither."""
    found = tenses(sentence)
    return found.pop() if len(found) == 1 else None


def tenses(sentence: str) -> set[str]:
    """The tenses of a sentence's finite verbs.

    Tense is that of the verb's form, so "has eaten" is present. Of the modals only "can" and
    "could" have one, and they decide only where no other verb does.
    """
    words = _respell(tokens.words(sentence))
    if len(words) > MAX_WORDS:
        raise UserError(f"A sentence of {len(words)} words is past the limit of {MAX_WORDS}.")
    tags = _tagger().tag_sent(words, taglevel=0, casesensitive=False)
    # Without adverbs and "not", a verb stands next to its subject or its auxiliary.
    core = [pair for pair in map(_Tagged, words, tags) if pair.tag not in ("AV0", "XX0")]
    finite = map(_tense_of, [_EDGE, _EDGE, *core], [_EDGE, *core], core)
    return {tense for tense in finite if tense} or _implied_tenses(core)


def _tense_of(earlier: _Tagged, before: _Tagged, this: _Tagged) -> str | None:
    """One word's tense, with the tagger's common confusions put right by the two words before."""
    # What governs the verb in "they have gone" and in the question "have they gone".
    governor = earlier.tag if before.word in _SUBJECTS else before.tag
    follows_subject = before.word in _SUBJECTS - {"you"} and not governor.startswith("V")
    if follows_subject and this.word == "like":
        return PRESENT
    if this.word == "'s" and before.word in ("", "there", "it", "that"):  # "" is "here 's".
        return PRESENT
    if not this.tag.startswith("V") or this.word in _SAME_IN_THE_PAST:
        return None
    form = this.tag[2]
    if not this.tag.startswith("VB"):  # The forms of "be" cannot be mistaken.
        if form == "D" and governor.startswith("VH"):
            return None
        if form == "B" and governor.startswith(("VM", "VD", "TO")):
            return None
    if follows_subject:
        form = {"N": "D", "I": "B"}.get(form, form)
    return _FORM_TENSES.get(form)


def _implied_tenses(core: list[_Tagged]) -> set[str]:
    """The tenses of a sentence in which the tagger saw no tensed verb."""
    if modals := {word for word, tag in core if tag == "VM0"}:
        # Beside another modal they are conditional: "if I could, I would".
        return {_MODAL_TENSES[m] for m in modals} if modals.issubset(_MODAL_TENSES) else set()
    for before, this, after in zip([_EDGE, *core], core, [*core[1:], _EDGE], strict=False):
        if this.tag == "VVN" and after.tag in _OBJECT_TAGS:  # "ordered the soup"
            return {PAST}
        if this.tag == "VVI" and before.tag in ("NN2", "NP0"):  # "traders seem happy"
            return {PRESENT}
        if this.tag.startswith("V"):
            break
    return set()


def _respell(words: list[str]) -> list[str]:
    text = " ".join(word[-_LONGEST_WORD:] for word in words)
    for pattern, spelling in _RESPELLINGS:
        text = pattern.sub(spelling, text)
    return text.split()


@functools.cache
def _tagger() -> Any:
    try:
        from HanTa import HanoverTagger
    except ImportError as error:
        raise UserError("Labelling tense needs HanTa: pip install 'jaxstyle[tense]'") from error
    # Given a bare file name, HanTa would first try to unpickle it from the working directory.
    model = importlib.resources.files("HanTa") / "morphmodel_en.pgz"
    return HanoverTagger.HanoverTagger(str(model))
