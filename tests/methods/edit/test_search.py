import numpy as np

from jaxstyle.methods.edit.phrases import EMPTY, NONE, Phrases
from jaxstyle.methods.edit.proposing import Proposals
from jaxstyle.methods.edit.search import Effort, search
from jaxstyle.methods.words import FIRST, FREE
from jaxstyle.nn.batches import Encoded
from jaxstyle.text.vocabulary import Vocabulary

TEXTS = ["it is not good", "it is _num_", "it is bad"] * 5
VOCABULARY = Vocabulary.build(TEXTS)
DATA = Encoded.from_text(TEXTS, VOCABULARY)
PHRASES = Phrases.build(VOCABULARY, DATA, 100)
NAMES = [" ".join(VOCABULARY.decode(words)) for words in PHRASES.words_Px3]


def test_spans_name_the_phrases_at_each_place_and_never_cross_a_sentence():
    spans = PHRASES.spans(DATA.ids)
    assert [NAMES[p] for p in spans[1]] == ["", "is", "is not", "is not good"]
    assert spans[3, 2:].tolist() == [NONE, NONE] and spans[4].tolist() == [EMPTY, NONE, NONE, NONE]
    counts = PHRASES.count(DATA, np.array([0, 1, -1] * 5), 2)
    assert counts[:, NAMES.index("it is")].tolist() == [5, 5]
    assert counts[:, NAMES.index("not good")].tolist() == [5, 0]
    assert not PHRASES.editable_P[NAMES.index("is _num_")]


def run(text, table, n=1, fixed=(), **effort):
    """Searches with fixed replacements. Each "bad" or "not" costs 5, and each edit 1."""

    def judge(owner, tokens):
        left = 5.0 * np.isin(tokens, VOCABULARY.encode(["bad", "not"])).sum(1)
        return -left, left, left == 0

    def propose(owner, tokens, spans):
        spans = spans.reshape(len(spans), -1)
        new = np.array([NAMES.index(table.get(name, name), EMPTY) for name in NAMES])[spans]
        place, length = np.divmod(np.indices(spans.shape)[1], 4)
        promise = np.where((new != spans) & (spans != NONE), 1.0, -np.inf)
        return Proposals(place, length, new, np.full(spans.shape, -1.0), promise)

    tokens = Encoded.from_text([text], VOCABULARY).padded(np.arange(1))
    fixed_1xT = np.array([[*fixed] + [FREE] * (tokens.shape[1] - len(fixed))])
    drafts = search(tokens, PHRASES, judge, propose, Effort(**effort), n, fixed_1xT)
    return [" ".join(VOCABULARY.decode(row)) for row in drafts.tokens]


def test_edits_of_every_shape_add_up_within_the_limit():
    table = {"bad": "it is", "not": ""}
    assert run("bad is not good", table, n=5) == ["it is is good"]
    assert run("bad is not good", table, edits=1) == []


def test_what_an_edit_put_in_is_not_edited_again():
    assert run("it is bad", {"bad": "not", "not": "good"}) == []


def test_a_full_row_cannot_grow():
    assert run("it " * 30 + "bad", {"bad": "it is"}) == []
    assert run("it " * 30 + "bad", {"bad": "good"}) == ["it " * 30 + "good"]


def test_a_fixed_word_is_left_alone_wherever_other_edits_move_it():
    table = {"not": "", "bad": "good"}
    assert run("not is bad it", table, fixed=[FREE, FIRST, FREE, FIRST]) == ["is good it"]
    assert run("not is bad it", table, fixed=[FREE, FREE, FIRST]) == []
