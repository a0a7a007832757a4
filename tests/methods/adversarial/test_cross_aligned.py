import dataclasses
import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jaxstyle.methods.adversarial.cross_aligned import Architecture, CrossAligned, Inputs
from jaxstyle.nn.batches import ROW_LENGTH, SLOTS, Encoded, assemble
from jaxstyle.nn.recurrent import look_up
from jaxstyle.nn.softmax import pick
from jaxstyle.text.vocabulary import END, PAD

WORDS, ROWS = 12, 2
SMALL = Architecture(size=4, style_size=2, vector_size=3, filters=2)
RNG = np.random.default_rng(0)
SENTENCES = Encoded.from_ids([[3, 4, 5], [6, 7], [8, 9, 10, 11], [4, 4]])
INDEX = np.pad([[0, 1], [2, 3]], ((0, 0), (0, SLOTS - 2)), constant_values=-1)
INPUTS = Inputs(
    assemble(SENTENCES, INDEX),
    np.tile(np.arange(ROW_LENGTH), (ROWS, 1)),
    RNG.normal(size=(ROWS, SLOTS, SMALL.size)).astype(np.float32),
)
ARGUMENTS = (jax.device_put(INPUTS), jax.random.split(jax.random.PRNGKey(0), ROWS))


def random_params(module):
    shapes = jax.eval_shape(module.init, jax.random.key(0), *ARGUMENTS)["params"]
    return jax.tree.map(lambda x: RNG.normal(0, 0.5, x.shape).astype(np.float32), shapes)


def reached(module):
    """The top-level parameters that each loss has a gradient for."""
    params = random_params(module)

    def totals(params):
        return {name: t.total for name, t in module.apply({"params": params}, *ARGUMENTS).items()}

    @jax.jit
    def gradients(weights):
        return jax.vjp(totals, params)[1](weights)[0]

    names = list(jax.eval_shape(totals, params))
    return {
        name: {
            key
            for key, own in gradients({each: float(each == name) for each in names}).items()
            if any(np.any(leaf) for leaf in jax.tree.leaves(own))
        }
        for name in names
    }


def test_each_loss_moves_only_its_own_parameters_and_gradients_pass_through_the_roll_out():
    writer = {"vectors", "sources", "targets", "encoder", "generators_0", "readouts_0"}
    # An adversarial loss can reach the readout only through the soft words.
    assert reached(CrossAligned(SMALL, WORDS, temperature=1.0)) == {
        "reconstruction": writer,
        "adversarial 0": writer,
        "adversarial 1": writer,
        "discriminator 0": {"discriminators_0"},
        "discriminator 1": {"discriminators_1"},
    }


def test_each_style_trains_its_own_generator_and_a_frozen_model_has_no_encoder_to_move():
    shape = dataclasses.replace(SMALL, multi_generator=True, reinforce=True)
    found = reached(CrossAligned(shape, WORDS, frozen=True, temperature=1.0))
    own = [{"vectors", f"generators_{n}", f"readouts_{n}"} for n in range(2)]
    assert [found["adversarial 0"], found["adversarial 1"]] == own
    assert found["reconstruction"] == own[0] | own[1]


@pytest.mark.parametrize("tell_source", [True, False])
def test_z_depends_on_the_source_style_only_if_the_encoder_is_told_it(tell_source):
    module = CrossAligned(dataclasses.replace(SMALL, tell_source=tell_source), WORDS)
    params = random_params(module)

    @jax.jit
    def encode(params):
        bound = module.bind({"params": params})
        return bound.encode(ARGUMENTS[0].batch, bound.tables()[0])

    first, second = (encode(module.directed(params, source, 0)) for source in range(2))
    assert np.allclose(first, second) != tell_source


@pytest.mark.parametrize("changes", [{}, {"multi_generator": True, "reinforce": True}])
def test_decoding_step_by_step_gives_the_loss_that_training_saw(changes, float32):
    module = CrossAligned(dataclasses.replace(SMALL, **changes), WORDS)
    params = random_params(module)
    expected = jax.jit(lambda p: module.apply({"params": p}, *ARGUMENTS)["reconstruction"])(params)

    @jax.jit
    def log_chances(params, tokens_BxT):
        bound, totals = module.bind({"params": params}), []
        encoder, table = bound.tables()
        state = bound.start(bound.encode(ARGUMENTS[0].batch, encoder)[:, :2].reshape(4, -1))
        for before, token in itertools.pairwise([jnp.full(4, END), *tokens_BxT.T]):
            state, output = bound.step(state, look_up(table, before))
            logits = output @ params["readout"]["rows"].T + params["readout"]["bias"]
            totals.append(pick(jax.nn.log_softmax(logits), token) * (token != PAD))
        return sum(totals).reshape(ROWS, 2).sum(1)

    tokens = SENTENCES.padded(np.arange(4))[:, :5]
    found = [log_chances(module.directed(params, n, n), tokens)[n] for n in range(ROWS)]
    assert -sum(found) == pytest.approx(float(expected.total), rel=1e-5)
