import numpy as np
import pytest

from jaxstyle.metrics import lexicon
from jaxstyle.runtime.errors import UserError


def test_derives_words_that_lean_and_not_common_or_rare_ones():
    # The second style has ten times the text. Columns: common, leaning each way, rare.
    counts = np.array([[1000, 100, 1, 0], [10000, 10, 1000, 3]])
    assert lexicon.style_words(lexicon.log_rates(counts)).tolist() == [1, 2]


def test_reads_several_lists_with_comments_and_a_latin_1_word(tmp_path):
    (tmp_path / "a").write_bytes(b"\xef\xbb\xbf; credits\r\n\r\nGood \r\n")
    (tmp_path / "b").write_bytes(b"bad\nna\xefve\n")
    words = lexicon.read_lexicon([tmp_path / "a", tmp_path / "b"])
    assert len(words) == 3 and {"good", "bad"} < words


@pytest.mark.parametrize("content", [b"; nothing\n", "good\n".encode("utf-16")])
def test_refuses_a_list_without_readable_words(tmp_path, content):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(UserError, match="one word a line"):
        lexicon.read_lexicon([tmp_path / "a"])
