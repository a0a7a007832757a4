from jaxstyle.text.vocabulary import END, PAD, RESERVED_WORDS, UNKNOWN, Vocabulary

SENTENCES = ["b a c", "c b <unk>", "c d"]


def test_words_are_listed_by_falling_frequency():
    assert Vocabulary.build(SENTENCES).words == (*RESERVED_WORDS, "c", "b", "a", "d")


def test_rare_words_are_cut_by_count_or_size():
    assert Vocabulary.build(SENTENCES, min_count=2).words[3:] == ("c", "b")
    assert Vocabulary.build(SENTENCES, max_size=4).words[3:] == ("c",)


def test_decoding_undoes_encoding_up_to_the_end():
    vocabulary = Vocabulary.build(SENTENCES)
    ids = [*vocabulary.encode(["a", "zebra", "c"]), END, 3, PAD]
    assert vocabulary.decode(ids) == ["a", "<unk>", "c"]


def test_text_cannot_spell_padding_or_the_end():
    assert Vocabulary.build(SENTENCES).encode(RESERVED_WORDS) == [UNKNOWN] * 3
