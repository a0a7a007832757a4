import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jaxstyle.text import protection, sentences
from jaxstyle.text.edits import Edit, apply_edits, edits_for
from jaxstyle.text.tokens import words


def seen(raw, protect=None):
    """The passages of a text, with «» around what is fixed."""
    return [
        apply_edits(
            p.plain.text, [Edit(a, b, f"«{p.plain.text[a:b]}»") for a, b in p.fixed]
        ).strip()
        for p in protection.passages(raw, protection.compiled(protect))
        if p.tokens
    ]


@pytest.mark.parametrize(
    "marked",
    [
        "«Best Buy» has helpful staff. «May» was rude. I love «Maria»! Nothing was good.",
        "I shop at «Toys Are Fun», and saw «Lord of the Rings» on my «iPhone».",
        "«John Travolta» is dull. Great «Thai» food. Terrible drinks. Verdict: Awful.",
        "«Hope» served us. «Grace», our waitress, left. «Joy» too, and we missed «Joy».",
        "Best Pizza in Town! Great Food At «Happy Garden». WE ATE AT «BEST BUY» AND IT WAS GREAT.",
        "It was GREAT, the BEST PIZZA EVER and REALLY GOOD, unlike «KFC». «IKEA» is very Bad.",
        'It is «BOILER ROOM» at the «U.S.S Mason». "«Pretty Woman»" again. "Great food," I said.',
        "It is known as «I SPIT ON YOUR GRAVE». «I'M A CYBORG BUT THAT'S OK» seems dull.",
        "THE FOOD WAS TERRIBLE but it was THE WORST I EVER HAD, and THE STAFF WAS RUDE.",
        "It copies «1».«Prom Night» «2».«Carrie». It was «2001».Bad Plot.",
        "we waited «45 minutes», then «two hours», from «10:30 am», for «$4.50» and «20%» off",
        "a «10-15 minute» wait at «12 cold spring road» gets «2 out of 10», or «-5°C»",
        "see «https://a.org/bad_(x)?good=1», «bad@good.org», «great.com/bad» or «/usr/bad/good».",
        "«e.g». «bad.txt» and «good.io» are not dirty.it is good.service too",
        "dear «{best}», «{{ bad }}» «%s» «%(good)s» «${x}» «[NAME]» «@rude» «#great» «`not bad`»",
        "`` good '' and `` bad '' f*** a_b * it don`t and won`t «<unk>» «_num_» a < b",
    ],
)
def test_what_is_fixed(marked):
    assert seen(re.sub("[«»]", "", marked)) == [marked]


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ('<p title="a > b">so <b>bad</b></p><!-- bad --><br/>good', ["so bad", "good"]),
        ("<script>bad()</script><PRE>bad</pre>a <code>bad</code> one", ["a «`bad`» one"]),
        ("it wasn&#39;t fish &amp; chips", ["it wasn«'»t fish «&» chips"]),
        ("# bad\n> - [x] *so* __bad__\n2) ~~ok~~\n(a) no", ["bad", "«[x]» so bad", "ok", "no"]),
        ("a [bad one](http://a.b/(c)) ![bad](d.png)", ["a bad one"]),
        ("bad\n```py\nbad\n```\n    bad = 1\n| so | bad |", ["bad", "so", "bad"]),
        (
            "it was\r\nnot good\nGreat food\nStaff:\trude",
            ["it was« »not good", "Great food", "rude"],
        ),
    ],
)
def test_methods_see_no_markup(raw, expected):
    assert seen(raw) == expected


def test_a_users_patterns_are_matched_in_the_text_as_it_was_given():
    raw = "<p>a <b>happy</b> hour\nSo bad, so sad"
    assert seen(raw, ["<b>.*hour", re.compile("SAD", re.I), "x*"]) == [
        "a «happy hour»",
        "So bad, so «sad»",
    ]
    assert seen(raw, r"hour\nSo") == ["a happy «hour»", "«So» bad, so sad"]


def test_a_full_stop_with_no_space_ends_a_sentence_unless_it_is_in_an_address():
    raw = "it was dirty.it smelled, e.g. of a.org and menu.pdf too"
    (passage,) = protection.passages(raw)
    assert [len(piece) for piece in sentences.pieces(passage.tokens, 31)] == [4, 9]
    assert "dirty.it" in words(raw)  # Corpora are read as they always were.


def rewritten(raw, new):
    (passage,) = protection.passages(raw)
    edits = passage.restored(edits_for(passage.plain.text, passage.tokens, new.split()))
    return edits and apply_edits(raw, edits)


@pytest.mark.parametrize(
    ("raw", "new", "expected"),
    [
        ("<p>It was *tasty*.</p>", "it was so bland .", "<p>It was *so bland*.</p>"),
        ("It was *tasty*.", "it was not tasty here .", "It was not *tasty* here."),
        ("It was **not** good.", "it was good .", "It was good."),
        ("It was <b>not</b> good.", "it was good .", "It was <b></b>good."),
        ("It was **not good**.", "it was good .", "It was **good**."),
        ("It **was not** good.", "it was good .", "It **was** good."),
        ("It was not [good](a.b).", "it was fine .", "It was [fine](a.b)."),
        ("It was [not](a.b) good.", "it was good .", None),
        ("It was *so* very *bad*.", "it was fine .", None),
        ("We met Ann Lee there.", "we met ann rude lee there .", None),
        ("We waited 45 minutes.", "we waited _num_ .", None),
        ("It was good.", "it was 10/10 .", None),
        ("It was\nnot good.", "it is bad .", None),
    ],
)
def test_edits_find_their_way_among_the_marks_or_are_refused(raw, new, expected):
    assert rewritten(raw, new) == expected


def test_an_edit_may_touch_a_fixed_span_but_not_enter_it_or_run_into_it():
    assert not protection.alters([Edit(0, 2, ""), Edit(2, 2, "a"), Edit(5, 6, "")], [(2, 5)])
    assert all(protection.alters([Edit(*at, "a")], [(2, 5)]) for at in [(3, 3), (1, 3), (0, 9)])
    (passage,) = protection.passages("rooms 10 or 20")
    assert passage.restored([Edit(8, 12, "")]) is None is passage.restored([Edit(6, 6, "x")])
    assert passage.restored([Edit(9, 11, "and")]) == [Edit(9, 11, "and")]


PARTS = ["so", "bad", "Ann", "12", " ", " ", "<b>", "</b>", "<p>", "*", "[", "](u)", "&lt;", "\n"]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PARTS), max_size=14), st.data())
def test_any_edit_that_is_let_through_keeps_every_tag_and_number(parts, data):
    raw, edits = "".join(parts), []
    for passage in protection.passages(raw):
        places = st.integers(0, len(passage.plain.text))
        start, end = sorted(data.draw(st.tuples(places, places)))
        text = data.draw(st.sampled_from(["", " ", "new", " new words "]))
        edits += passage.restored([Edit(start, end, text)]) or []
    kept = re.compile(r"</?[bp]>|12|&lt;|\n")
    assert kept.findall(apply_edits(raw, edits)) == kept.findall(raw)


def test_a_title_in_capitals_is_found_as_a_verbs_first_object():
    def fixed(raw):
        (passage,) = protection.passages(raw, ())
        return [raw[start:end] for start, end in passage.fixed]

    assert fixed("That made LOST a perfect series.") == ["LOST"]
    assert fixed("They made GREAT soup.") == []
