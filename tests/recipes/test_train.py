import dataclasses

from jaxstyle.recipes.train import measure


def test_a_model_that_knows_too_few_of_the_words_is_called_poor(toy_model, toy_corpus):
    quality = measure(toy_model, toy_corpus)
    assert quality["accuracy"] > 90 and quality["unknown words"] == 0
    longer = [f"{text} {text}" for text in toy_corpus.dev.sentences]
    for extra, poor in (("", False), (" zzz yyy xxx", True)):
        dev = dataclasses.replace(toy_corpus.dev, sentences=[text + extra for text in longer])
        quality = measure(toy_model, dataclasses.replace(toy_corpus, dev=dev))
        assert (quality["unknown words"] > 10) == poor
    assert quality["poor"] and quality["accuracy"] > 60 and quality["bleu"] > 40
