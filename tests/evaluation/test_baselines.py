from jaxstyle.evaluation.baselines import retrieve
from jaxstyle.text.vocabulary import Vocabulary


def test_retrieval_follows_rare_content_words_and_not_style_words():
    candidates = ["the room was not rude", "the soup was hot", "the waiter was nice", "the end"]
    sources = ["the waiter was rude", "cold soup"]
    vocabulary = Vocabulary.build(candidates + sources)
    assert retrieve(sources, candidates, vocabulary, {"rude"}) == [candidates[2], candidates[1]]
