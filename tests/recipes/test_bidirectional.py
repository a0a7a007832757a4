import re

import numpy as np

from jaxstyle.methods.adversarial import frozen
from jaxstyle.recipes import bidirectional


def test_both_directions_learn_the_grammar_without_seeing_their_targets(toy_data, capsys):
    settings = bidirectional.Settings(
        size=24, vector_size=24, epochs=10, learning_rate=1e-2, readout_factor=2
    )
    encoder = bidirectional.train(toy_data, settings)
    last = re.findall(r"step \d+: (.*)", capsys.readouterr().err)[-1]
    losses = {name: float(value) for name, value in map(str.split, last.split(", "))}
    # Either direction factors the same distribution, and neither can beat its entropy of about
    # 1.5 nats a token.
    assert 1.4 < losses["forwards"] < 1.8 and 1.4 < losses["backwards"] < 1.8

    z = frozen.restored(*encoder.stored(), toy_data.vocabulary).encode(toy_data.dev)
    assert len(np.unique(z, axis=0)) == len(set(toy_data.corpus.dev.sentences))
