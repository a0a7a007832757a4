import gzip

import numpy as np
import pytest
from gensim.models import KeyedVectors

from jaxstyle.metrics.vectors import read_vectors
from jaxstyle.runtime.errors import UserError

WORDS = ["Soup", "soup", "café", "Paris", "unwanted"]
TABLE = np.random.default_rng(0).normal(size=(5, 7)).astype(np.float32)


def write(path, **options):
    vectors = KeyedVectors(7)
    vectors.add_vectors(WORDS, TABLE)
    vectors.save_word2vec_format(str(path), binary=".bin" in path.name, **options)
    return path


@pytest.mark.parametrize(
    "name, header",
    [
        ("glove.txt", False),
        ("w.vec", True),
        ("w.txt.gz", True),
        ("w.bin", True),
        ("w.bin.gz", True),
    ],
)
def test_reads_what_gensim_writes(tmp_path, name, header):
    path = write(tmp_path / name, write_header=header)
    vectors = read_vectors(path, {"soup", "café", "paris", "absent"})
    assert vectors.name == f"{name} (5 x 7)"
    assert list(vectors.rows) == ["soup", "café", "paris"]
    np.testing.assert_array_equal(vectors.table_VxD, TABLE[1:4])


def test_reads_windows_line_ends_and_words_with_spaces(tmp_path):
    path = tmp_path / "glove.txt"
    path.write_bytes(b"\xef\xbb\xbfthe 1 2\r\n. . . 3 4\r\n\r\n. 5 6 \r\n")
    np.testing.assert_array_equal(read_vectors(path, {"the", "."}).table_VxD, [[1, 2], [5, 6]])


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("v.txt", b"", "does not start with a word"),
        ("v.txt", b"soup 1 2\ntea 1\n", "vector 2 has 1 numbers, not 2"),
        ("v.txt", b"soup is good\n", "not a GloVe or word2vec file"),
        ("v.txt", b"3 2\nsoup 1 2\n", "ends after 1 of its 3"),
        ("v.txt", b"soup 1 nan\n", "NaN"),
        ("v.txt", b"tea 1 2\n", "None of the 1 words"),
        ("v.bin", b"2 2\nsoup 12345678tea 12", "ends after 1 of its 2"),
        ("v.bin", b"1 99999999999\nsoup ", "the limit is"),
        ("v.txt.gz", gzip.compress(b"soup 1 2\n", mtime=0)[:-9], "Cannot read"),
    ],
)
def test_a_broken_file_is_named_with_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message) as error:
        read_vectors(tmp_path / name, {"soup"})
    assert name in str(error.value)
