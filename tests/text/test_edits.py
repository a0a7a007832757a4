import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jaxstyle.text.edits import Edit, apply_edits, edits_for
from jaxstyle.text.sentences import pieces
from jaxstyle.text.tokens import tokenize, words

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)

CHUNKS = (
    "The soup was COLD Maria I didn't can’t it's $4.50, (bad) “so” 😀 很好 café www.a.org/B ! end."
)
texts = st.lists(
    st.tuples(st.sampled_from(CHUNKS.split()), st.sampled_from([" ", " ", "  ", "\t", "\xa0"])),
    min_size=1,
    max_size=10,
).map(lambda pairs: "".join(itertools.chain.from_iterable(pairs)))
PLAIN = ["good", "never", "the", "i", "very"]
ODD = ["n't", "'s", "ca", "will", "<unk>", "_num_", "<pad>", ",", "``", "''", "-lrb-", "好"]


def rewritten(raw, new, vocabulary=None):
    return apply_edits(raw, edits_for(raw, tokenize(raw), new.split(), vocabulary))


@pytest.mark.parametrize(
    ("raw", "new", "expected"),
    [
        # Case
        ("The soup was cold.", "the soup was hot .", "The soup was hot."),
        ("Terrible food!", "great food !", "Great food!"),
        ("Never go there.", "go there .", "Go there."),
        ("Go there.", "never go there .", "Never go there."),
        ("never go there, Al.", "go there , al .", "go there, Al."),
        ("I love it.", "sadly i hate it .", "Sadly I hate it."),
        ("A good place.", "not a good place .", "Not a good place."),
        ("I love it.", "we love it .", "We love it."),
        ("Then I left.", "then we left .", "Then we left."),
        ("Loved it.", "well , i hated it .", "Well, I hated it."),
        ("loved it.", "well , i hated it .", "well, i hated it."),
        ("It was AWFUL.", "it was great .", "It was GREAT."),
        ("I LIKE IT", "i do n't like it", "I DON'T LIKE IT"),
        ("Worst Pizza Ever", "best thin pizza ever", "Best Thin Pizza Ever"),
        ("BBQ is good.", "the bbq is bad .", "The BBQ is bad."),
        ("We hate Maria so.", "maria , we love so .", "Maria, we love so."),
        ("Bad. Never go.", "good . go .", "Good. Go."),
        ('"Never again."', "`` again . ''", '"Again."'),
        ("Avoid www.a.org now", "www.a.org now", "www.a.org now"),
        # Contractions
        ("It didn't work.", "it does n't work .", "It doesn't work."),
        ("It didn’t work.", "it does n't work .", "It doesn’t work."),
        ("I can't wait.", "i ca wait .", "I can wait."),
        ("I can't wait.", "i can wait .", "I can wait."),
        ("Won't return.", "wo return .", "Will return."),
        ("I will return.", "i will n't return .", "I won't return."),
        ("I will return.", "i wo n't return .", "I won't return."),
        ("I can't go.", "i could n't go .", "I couldn't go."),
        ("I am happy.", "i am n't happy .", "I am not happy."),
        ("It's bad.", "it was bad .", "It was bad."),
        ("It was bad.", "it 's bad .", "It's bad."),
        ("It's bad.", "'s bad .", "Is bad."),
        ("It isn't good.", "it is very good .", "It is very good."),
        ("I cannot go.", "i could not go .", "I could not go."),
        ("Joe’s is good.", "joe 's is n't good .", "Joe’s isn’t good."),
        ("Worst in CA.", "best in ca .", "Best in CA."),
        ("it was good", "it was n't good", "it wasn't good"),
        ("it was good .", "it was n't good .", "it was n't good ."),
        ("it was good .", "it was `` good '' , ok .", "it was `` good '' , ok ."),
        # Spacing
        ("  so\tbad  here ", "so good here", "  so\tgood  here "),
        ("Food (bad) here", "food ( very good ) here", "Food (very good) here"),
        ("It was *bad*.", "it was very good .", "It was very good."),
        ("It is not good, no.", "it is good .", "It is good."),
        ("It was good.", "it was `` good '' , sadly .", 'It was "good", sadly.'),
        ("It was good.", "it was -lrb- not -rrb- good .", "It was (not) good."),
        ("C'est mauvais !", "c'est très bon !", "C'est très bon !"),
        ("Bad😡 food", "good 😡 food", "Good😡 food"),
        ("这家店很差。", "这 家 店 非 常 好 。", "这家店非常好。"),
        ("很 差", "非 常 好", "非 常 好"),
        ("Cafe\u0301 was bad", "café was good", "Cafe\u0301 was good"),
        # Unknown words and numbers
        ("Zoë paid $4.50, sadly.", "<unk> paid $ _num_ , gladly .", "Zoë paid $4.50, gladly."),
        ("The rude Xiomara left.", "the nice <unk> left .", "The nice Xiomara left."),
        ("It was bad.", "it was <unk> _num_ good <unk> <unk> .", "It was good bad."),
        ("Bad 😡 !", "good <unk> !", "Good 😡 !"),
    ],
)
def test_an_edit_is_written_as_its_place_is(raw, new, expected):
    assert rewritten(raw, new) == expected


def test_a_vocabulary_tells_which_words_were_unknown():
    known = {"it", "was", "bad", "good", "horrendous", "sadly", "."}
    assert rewritten("It was bad.", "it was good <unk> .", known) == "It was good."
    assert rewritten("It was horrendous Al.", "it was <unk> .", known) == "It was Al."
    assert rewritten("Xi was good.", "sadly <unk> was bad .", known) == "Sadly Xi was bad."


def test_edits_cover_only_the_words_that_change():
    raw = "The soup was cold and Maria was not kind."
    new = words("the soup was hot and maria was kind.")
    assert edits_for(raw, tokenize(raw), new) == [Edit(13, 17, "hot"), Edit(32, 36, "")]


def test_a_piece_inside_a_sentence_gets_no_capital():
    raw = "We ate early, I liked it"
    edits = edits_for(raw, tokenize(raw)[4:], ["but", "i", "hated", "it"])
    assert apply_edits(raw, edits) == "We ate early, but I hated it"


def test_overlapping_edits_are_refused():
    with pytest.raises(ValueError, match="out of order"):
        apply_edits("abcdef", [Edit(0, 3, "x"), Edit(2, 4, "y")])


@seeded
@given(st.text() | texts)
def test_the_same_words_need_no_edit(raw):
    assert edits_for(raw, tokenize(raw), tuple(words(raw))) == []


@seeded
@given(texts, st.data())
def test_replacing_a_word_touches_nothing_else(raw, data):
    raw = f"{raw}soup was {data.draw(texts)}"
    tokens = tokenize(raw)
    i = data.draw(st.sampled_from([i for i, t in enumerate(tokens) if t.text in ("soup", "was")]))
    new = [token.text for token in tokens]
    new[i] = "tea"
    [edit] = edits_for(raw, tokens, new)
    assert (edit.start, edit.end, edit.text.lower()) == (tokens[i].start, tokens[i].end, "tea")


@seeded
@given(texts, st.data())
def test_any_rewrite_stays_in_its_piece_and_leaks_no_corpus_spelling(raw, data):
    raw = f"Well: {raw}"
    piece = data.draw(st.sampled_from(pieces(tokenize(raw), 6)))
    new = data.draw(st.lists(st.sampled_from([t.text for t in piece] + PLAIN + ODD), max_size=8))
    result = apply_edits(raw, edits_for(raw, piece, new))
    assert result.startswith(raw[: piece[0].start])
    assert result.endswith(raw[piece[-1].end :])
    for leak in ("<unk>", "<pad>", "_num_", "``", "-lrb-", " n't", " 's", " n’t", " ’s"):
        assert leak not in result.lower()


@seeded
@given(
    st.lists(st.sampled_from(["The", "soup", "COLD", "café", "I", "so,", "end."]), min_size=1),
    st.data(),
)
def test_the_edited_text_says_the_new_words(chunks, data):
    raw = " ".join(chunks)
    new = data.draw(st.lists(st.sampled_from([*words(raw), *PLAIN]), max_size=10))
    result = rewritten(raw, " ".join(new))
    assert "".join(result.lower().split()) == "".join(new)
    assert [w for w in words(result.replace(".", " ")) if w != ","] == [
        w for w in new if w.isalpha()
    ]
