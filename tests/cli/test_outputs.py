import itertools
import json
import os

import pytest

from jaxstyle.cli import outputs
from jaxstyle.runtime.errors import UserError

PAGE = (
    '<!doctype html>\n<meta http-equiv="Content-Security-Policy" content="default-src \'none\'">'
    "<title>{}</title>"
)
SCORES = json.dumps(dict.fromkeys(["split", "judges", "bootstrap", "signatures", "systems"]))
OWN = {
    outputs.SCORES: SCORES,
    outputs.RATINGS: '{"style": {"raters": 1, "unanswered": 0, "alpha": null, "systems": {}}}',
    outputs.SCORES_PAGE: PAGE.format("Style transfer evaluation"),
    outputs.MODEL_PAGE: PAGE.format("A model's styles"),
}
OTHERS = [
    '{"format": 1, "attributes": {}, "methods": {}}',
    '{"format": 1, "split": "test", "items": {}}',
    f"{SCORES}\n{SCORES}\n",
    "<!doctype html><title>Style transfer evaluation</title>",
    "{}",
    "[" * 5000,
    "café",
]


def test_a_file_is_replaced_only_by_its_own_kind(tmp_path):
    path = tmp_path / "out"
    for kind, content in itertools.product(OWN, [*OWN.values(), *OTHERS, ""]):
        path.write_text(content, "cp1252")
        if content in (OWN[kind], ""):
            outputs.write(path, kind, "new")
            assert path.read_text() == "new"
        else:
            with pytest.raises(UserError, match="not overwritten"):
                outputs.write(path, kind, "new")
            assert path.read_text("cp1252") == content


def test_a_link_or_a_pipe_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "file")
    outputs.write(tmp_path / "link", outputs.SCORES, "new")
    assert (tmp_path / "file").read_text() == "new"
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        outputs.write(tmp_path / "pipe", outputs.SCORES, "new")
        assert pipe.read() == "new"


def test_a_bad_path_is_found_before_the_work(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UserError, match="is not a folder"):
        outputs.check((tmp_path / "file" / "a.json", outputs.SCORES))
    with pytest.raises(UserError, match="two results"):
        outputs.check((tmp_path / "a", outputs.SCORES), (tmp_path / "a", outputs.SCORES_PAGE))
