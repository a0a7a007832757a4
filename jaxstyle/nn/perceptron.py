"""A network of one hidden layer that tells a vector's style."""

import flax.linen as nn
from jax import Array

from jaxstyle.nn.linear import Dense


class Perceptron(nn.Module):
    """The log-probability of each style. With two styles its output is a sigmoid."""

    size: int
    styles: int

    @nn.compact
    def __call__(self, z: Array) -> Array:
        return nn.log_softmax(Dense(self.styles)(nn.relu(Dense(self.size)(z))))
