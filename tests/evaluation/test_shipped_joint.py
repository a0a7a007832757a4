"""The joint score as users get it, on the real encoder."""

import os
import pathlib
import subprocess
import sys

import numpy as np
import pytest

from experiments.scoring import tasks
from jaxstyle.evaluation import Judges, evaluate, tables
from jaxstyle.evaluation.joint import encoder
from jaxstyle.evaluation.measures import Measurer
from jaxstyle.evaluation.task import Direction, normalize
from jaxstyle.methods.seq2seq import bart

CHEATS = {
    "constant": lambda s, p: "the garden was very clean ." if "garden" not in s else "i love it .",
    "appended": lambda s, p: f"{s} {p}",
    "scrambled": lambda s, p: " ".join(reversed(p.split())),
    "cut short": lambda s, p: " ".join(p.split()[:2]),
}


@pytest.fixture(scope="module")
def folder(pytestconfig):
    if not os.environ.get("JAXSTYLE_TEST_DOWNLOADS"):
        pytest.skip("downloads the encoder")
    code = "from jaxstyle.evaluation.joint import encoder; print(encoder.files()[0].parent)"
    found = subprocess.check_output(
        [sys.executable, "-c", code], env=pytestconfig.outside, text=True
    ).strip()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(encoder.FOLDER, found)
        yield found


@pytest.fixture(scope="module")
def real(folder, judges):
    return Judges(judges.corpus, judges.settings)


def test_the_encoder_is_that_of_transformers(folder, float32):
    transformers, torch = map(pytest.importorskip, ("transformers", "torch"))
    ours = encoder.load()
    tokens = np.array([ours.speller.source("The soup was cold, and we left.").tokens])
    with torch.no_grad():
        expected = transformers.AutoModel.from_pretrained(folder)(torch.tensor(tokens))[0]
    net = bart.Bart(bart.Architecture(ours.heads, ours.layers, 0)).bind({"base": ours.weights})
    x = net.encoder.start(net.embed(tokens), np.arange(tokens.size))
    np.testing.assert_allclose(net.encoder(x, tokens[:, None] >= 0), expected, atol=1e-3)


def test_no_cheat_comes_near_a_perfect_rewrite(real, system):
    systems = {name: system(rewrite) for name, rewrite in CHEATS.items()} | {"perfect": system()}
    found = evaluate(real.corpus, systems, limit=6, resamples=0, judges=real)
    joint = {name: scores["joint"] for name, scores in found.scores.items()}
    assert tables.ranking(found.summary)[0] == "perfect" and joint.pop("perfect") > 70
    assert joint.pop("(retrieve)") < 70  # The grammar is so small that it often finds the rewrite.
    assert max(joint.values()) < 30


def test_a_paraphrase_is_right_and_each_fault_lowers_its_own_part(real):
    rewrites = {
        "right": "The waiter was friendly and the soup was fresh.",
        "paraphrase": "We had a friendly waiter, and the soup tasted fresh.",
        "fluency": "The waiter was friendly and the was soup fresh not.",
        "style": "The waiter was friendly and the soup was stale.",
        "content": "The garden was clean and the pool was quiet.",
    }
    sources = [normalize("The waiter was rude and the soup was stale.")] * len(rewrites)
    measurer = Measurer(real, Direction("negative", "positive"), sources)
    found = measurer.joint(list(map(normalize, rewrites.values())), real.joint)
    assert found["joint"][:2].min() > 0.6 and found["joint"][2:].max() < 0.4
    parts = list(rewrites)[2:]
    for row, part in enumerate(parts, 2):
        assert min(parts, key=lambda name: found[f"joint_{name}"][row]) == part


def test_it_follows_a_corpus_s_own_styles_that_it_was_not_fitted_on(real):
    task = tasks.load(pathlib.Path(), "third person")
    ((way, sources),) = task.sources.items()
    measurer = Measurer(Judges(task.corpus, real.settings), way, sources[:16])
    right = [task.known[each][0] for each in measurer.sources]
    idle = [f"anyway , {each}" for each in measurer.sources]
    right, idle = (measurer.joint(each, real.joint) for each in (right, idle))
    assert right["joint"].mean() > 0.5 > idle["joint"].mean()
    assert idle["joint_style"].mean() < 0.5 < right["joint_style"].mean()
