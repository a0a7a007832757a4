import json
import shutil

import pytest

from experiments.style_matrix import page
from jaxstyle.runtime.errors import UserError


def test_the_baselines_join_table_2_and_the_samples_if_they_rewrote_the_same_sentences(tmp_path):
    folder = shutil.copytree(page.RESULTS, tmp_path / "results")
    drawn = json.loads((folder / "appendix_yelp.json").read_text())["samples"]
    scores = {"accuracy": 11.0, "bleu": 22.0, "g_score": 33.0, "mean": 44.0}
    system = {"scores": scores, "intervals": {k: [v - 1, v + 1] for k, v in scores.items()}}
    samples = {
        style: {"Source": each["Source"], "Cross-Aligned": ["a | <b>"] * len(each["Source"])}
        for style, each in drawn.items()
    }

    def tables():
        baselines = {"systems": {"Cross-Aligned": system}, "samples": samples}
        (folder / "baselines_yelp.json").write_text(json.dumps(baselines))
        return {name: text for (_, name), text in page.tables(folder).items()}

    (row,) = (line for line in tables()["table_2_yelp"].splitlines() if "Cross-Aligned" in line)
    assert "33.0 (32.0 to 34.0)" in row and "83.78 / 12.69" in row
    assert r"a \| \<b\>" in tables()["appendix_yelp"]
    samples["negative"]["Source"] = ["another sentence"]
    with pytest.raises(UserError, match="other sentences"):
        tables()
