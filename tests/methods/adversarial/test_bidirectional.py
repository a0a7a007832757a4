import jax
import numpy as np

from jaxstyle.methods.adversarial.bidirectional import Architecture, Bidirectional
from jaxstyle.nn.batches import Encoded, in_order


def test_each_half_of_a_token_vector_has_read_up_to_its_word_and_no_further():
    module, rng = Bidirectional(Architecture(5, 4), 9), np.random.default_rng(0)
    batches = [next(in_order(Encoded.from_ids([[3, 4, word, 5, 6]]))) for word in (7, 8)]
    shapes = jax.eval_shape(module.init, jax.random.key(0), batches[0])
    variables = jax.tree.map(lambda x: rng.normal(0, 0.5, x.shape).astype(np.float32), shapes)
    read = jax.jit(lambda variables, batch: module.bind(variables).token_vectors(batch)[:5, 0])
    first, second = (np.asarray(read(variables, batch)) for batch in batches)
    ahead, behind = (first != second).reshape(5, 2, -1).any(-1).T
    assert ahead.tolist() == [False, False, True, True, True]
    assert behind.tolist() == [True, True, True, False, False]
