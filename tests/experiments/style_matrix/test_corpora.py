import pytest

from experiments.papers import samples
from experiments.style_matrix import corpora, table_5
from jaxstyle.text.corpus import CorpusBuilder


def corpus(**styles):
    """From each style's train, dev and test sentences."""
    builder = CorpusBuilder()
    for style, splits in styles.items():
        for split, sentences in zip(("train", "dev", "test"), splits, strict=True):
            builder.add("style", style, split, sentences)
    return builder.build()


@pytest.mark.parametrize(
    ("amazon", "yelp"),
    [
        ("i won t , i can t and it doesn t", "i wo n't , i ca n't and it does n't"),
        ("i ve seen it s my son s , i m sure", "i 've seen it 's my son 's , i 'm sure"),
        ("num_num of the num_extend model", "_num_ of the _num_ model"),
        ("a plain t shirt , vitamin d , the u s", "a plain t shirt , vitamin d , the u s"),
        ("it 's _num_ and i do n't", "it 's _num_ and i do n't"),
    ],
)
def test_amazon_is_spelled_as_yelp(amazon, yelp):
    assert corpora.in_yelp_spelling(amazon) == yelp


def test_two_domains_train_on_no_held_out_sentence_and_no_hidden_label():
    parts = {
        "yelp": corpus(negative=(["a", "do n't"], ["b"], []), positive=(["c", "d"], ["e"], [])),
        "yelp_tense": corpus(past=(["a"], ["d"], []), present=(["f"], ["g"], [])),
        "amazon": corpora.respelled(
            corpus(negative=(["h"], ["i"], ["don t"]), positive=(["j"], ["k"], []))
        ),
        "amazon_tense": corpus(past=(["h"], ["l"], []), present=(["b", "m"], ["n"], [])),
    }
    train = table_5.Domains(parts, corpora.joined(parts)).labelled_by(table_5.SEEN).train
    assert dict(zip(train.sentences, train.labels_NxA.tolist(), strict=True)) == {
        "a": [0, -1],
        "c": [1, -1],
        "f": [-1, -1],
        "h": [-1, 0],
        "j": [-1, -1],
        "m": [-1, 1],
    }


def test_ratings_are_grouped_under_new_names():
    stars = corpus(**{rating: ([rating], [f"dev {rating}"], []) for rating in "12345"})
    labels = {"attitude": {"low": ["s 1", "s 2"], "high": ["s 5"]}}
    grouped = corpora.relabelled(corpora.joined({"s": stars}), labels)
    assert [grouped.sentences("train", style) for style in ("low", "high")] == [["1", "2"], ["5"]]


def test_more_samples_add_to_fewer_and_another_seed_draws_others(toy_corpus):
    few, more = (samples.Draw(samples=count).places(toy_corpus) for count in (2, 5))
    assert few == {style: rows[:2] for style, rows in more.items()}
    assert samples.Draw(samples=5, sample_seed=1).places(toy_corpus) != more
