import pytest

from experiments import label_tense
from jaxstyle.runtime.errors import UserError

pytest.importorskip("HanTa")


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "data"
    folder.mkdir()
    (folder / "train.good.txt").write_text("it was good .\nit is good .\ngood !\n\n")
    (folder / "train.bad.txt").write_bytes(b"\xef\xbb\xbfIt wasn't good.\r\nit is bad .\r\n")
    (folder / "dev.good.txt").write_text("we loved it .")
    return str(folder)


def contents(folder):
    return {path.name: sorted(path.read_text().splitlines()) for path in folder.iterdir()}


def test_sentences_are_regrouped_by_tense_within_their_split(data, tmp_path):
    label_tense.main(label_tense.Flags(data, str(tmp_path / "out")))
    assert contents(tmp_path / "out") == {
        "train.past.txt": ["It wasn't good.", "it was good ."],
        "train.present.txt": ["it is bad .", "it is good ."],
        "dev.past.txt": ["we loved it ."],
    }


def test_the_limit_holds_for_each_split(data, tmp_path):
    label_tense.main(label_tense.Flags(data, str(tmp_path / "out"), limit=3))
    files = contents(tmp_path / "out")
    assert files.pop("dev.past.txt") == ["we loved it ."]
    assert 1 <= sum(map(len, files.values())) <= 3


def test_nothing_is_overwritten_and_a_wrong_folder_is_named(data, tmp_path):
    with pytest.raises(UserError, match="already exists"):
        label_tense.main(label_tense.Flags(data, data))
    with pytest.raises(UserError, match="nowhere has no"):
        label_tense.main(label_tense.Flags(str(tmp_path / "nowhere"), str(tmp_path / "out")))
