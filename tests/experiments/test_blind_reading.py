import pathlib
import re

import pytest
from etils import epath

from experiments import blind_reading
from jaxstyle.runtime.errors import UserError

MODEL = str(pathlib.Path(__file__).parents[1] / "stored" / "bundle_1")


def test_verdicts_on_an_unnamed_sheet_go_to_their_systems(tmp_path):
    rows = [f"we hated the {noun} .,we adored the {noun} ." for noun in ("soup", "pizza", "bar")]
    (tmp_path / "pairs.csv").write_text("\n".join(["negative,positive", *rows]))
    flags = blind_reading.Flags(
        model=MODEL, pairs=f"{tmp_path}/pairs.csv", workdir=epath.Path(tmp_path)
    )
    assert 0 < blind_reading.run(flags)["bleu"]["copy"] < 100
    text = (tmp_path / "sheet.txt").read_text()
    assert not re.search("edit|people", text)
    letters = [
        f"{n} {'G' if 'adored' in line else 'U' if 'unchanged' in line else 'B'}"
        for n, line in re.findall(r"(\d+)\t(.*)", text)
    ]
    (tmp_path / "answers.txt").write_text("\n".join(letters[1:]))
    with pytest.raises(UserError, match="Rewrite 1 needs one of"):
        blind_reading.run(flags)
    (tmp_path / "answers.txt").write_text("\n".join(letters))
    reading = blind_reading.run(flags)["reading"]
    assert (reading["people"]["right"], reading["edit"]["wrong"]) == (100, 100)
    assert reading["people"]["right_interval"][0] == pytest.approx(43.85, abs=0.01)
