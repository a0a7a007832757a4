"""One data-parallel update of several optimisers."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from jax.experimental import multihost_utils
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from jaxstyle.nn.losses import Params, Term

Metrics = dict[str, Array]
AXIS = "data"  # The devices that share a batch. A loss may `psum` over it.
_COPIES = "copies"  # Of that set of devices, where a batch is too small for all hosts.
_SPLIT = PartitionSpec(None, AXIS)


class Context(NamedTuple):
    """What a loss knows of the run. A key for each row keeps draws the same on any devices."""

    step: Array
    keys_B: Array
    frozen: Any = None  # Arrays that are read, but neither trained nor checkpointed.


Loss = Callable[[Params, Any, Context], dict[str, Term]]


def warm_then_decay(progress: Array) -> Array:
    """Rises over the first 3% of a run, holds, and falls to zero over the last 60%."""
    return jnp.minimum(jnp.minimum(progress / 0.03, 1.0), (1.0 - progress) / 0.6 + 1e-3)


def adam(
    learning_rate: float,
    weight_decay: float = 0.0,
    betas: tuple[float, float] = (0.9, 0.99),
    clip: float = 1.0,
    **factors: float,
) -> optax.GradientTransformation:
    """AdamW on clipped gradients. Only matrices decay; `factors` scale named parameters' rates."""

    def matrices(params: Params) -> Params:
        return jax.tree.map(lambda x: x.ndim == 2, params)

    def scaled(updates: Params, _: object) -> Params:
        return updates | {name: optax.tree.scale(x, updates[name]) for name, x in factors.items()}

    inner = optax.adamw(learning_rate, *betas, weight_decay=weight_decay, mask=matrices)
    return optax.chain(optax.clip_by_global_norm(clip), inner, optax.stateless(scaled))


@dataclasses.dataclass(frozen=True)
class Objective:
    """A loss and the optimiser that lowers it.

    Attributes:
        loss: Named terms from all parameters and one device's rows of a batch.
        trains: The top-level parameters that it moves; None is all of them.
        schedule: Scales the update, given the share of the run that is done.
    """

    loss: Loss
    optimizer: optax.GradientTransformation
    trains: tuple[str, ...] | None = None
    schedule: Callable[[Array], Array] = warm_then_decay

    def own(self, params: Params) -> Params:
        return {name: params[name] for name in self.trains or params}


class State(NamedTuple):
    """All that a run needs to go on. The step is also the position in the data."""

    step: Array
    key: Array
    params: Params
    optimizers: tuple[optax.OptState, ...]


def make_mesh(
    batch: Any, devices: Sequence[jax.Device] | None = None, block: int = 1, unit: int = 1
) -> Mesh:
    """A mesh that splits the batch's first axis evenly, in as many ways as it can.

    Along its shortest array, a device gets whole units, and whole blocks or an even part of one.
    One host leaves its spare devices out. Several hosts must all take part, so their spare devices
    repeat the work of the others.
    """
    # By host, so that a host's rows are consecutive.
    devices = sorted(devices or jax.devices(), key=lambda device: device.process_index)
    several_hosts = len({device.process_index for device in devices}) > 1
    groups = int(np.gcd.reduce([len(leaf) for leaf in jax.tree.leaves(batch)]))

    def fits(ways: int) -> bool:
        if groups % (ways * unit) or (several_hosts and len(devices) % ways):
            return False
        own = groups // ways
        return own % block == 0 or block % own == 0

    ways = max(filter(fits, range(1, len(devices) + 1)), default=1)
    used = devices if several_hosts else devices[:ways]
    return Mesh(np.array(used).reshape(-1, ways), (_COPIES, AXIS))


def stacked(batches: Sequence[Any], mesh: Mesh, held: range | None = None) -> Any:
    """The batches of several steps as one, of which each device is sent only its own rows.

    If they are not whole, `held` says which of the mesh's even parts they consist of.
    """
    ways = mesh.shape[AXIS]
    parts = range(ways) if held is None else held

    def place(*steps: np.ndarray) -> Array:
        stack = np.stack(steps)
        each = stack.shape[1] // len(parts)

        def own(index: Any) -> np.ndarray:
            start = (index[1].start or 0) - parts.start * each
            return stack[:, start : start + each]

        shape = (len(stack), ways * each, *stack.shape[2:])
        return jax.make_array_from_callback(shape, NamedSharding(mesh, _SPLIT), own)

    return jax.tree.map(place, *batches)


def replicated(arrays: Any, mesh: Mesh) -> Any:
    """A copy on every device. Each host supplies its own, so nothing travels between hosts."""
    whole = NamedSharding(mesh, PartitionSpec())
    return jax.tree.map(lambda x: jax.make_array_from_callback(x.shape, whole, lambda _: x), arrays)


def initial_state(params: Params, objectives: Sequence[Objective], seed: int, mesh: Mesh) -> State:
    def build(params: Params) -> State:
        optimizers = tuple(each.optimizer.init(each.own(params)) for each in objectives)
        return State(jnp.zeros((), jnp.int32), jax.random.PRNGKey(seed), params, optimizers)

    if mesh.is_multi_process:  # Hosts may have rounded differently.
        params = multihost_utils.broadcast_one_to_all(jax.device_get(params))
    return jax.jit(build, out_shardings=NamedSharding(mesh, PartitionSpec()))(params)


def _gradients(
    objective: Objective, params: Params, batch: Any, context: Context
) -> tuple[Params, Metrics]:
    def share(own: Params) -> tuple[Array, Metrics]:
        terms = objective.loss(params | own, batch, context)
        means = {
            name: term.total / jnp.maximum(jax.lax.psum(term.size, AXIS), 1)
            for name, term in terms.items()
        }
        return jnp.asarray(sum(terms[name].weight * means[name] for name in terms)), means

    shares = jax.grad(share, has_aux=True)(objective.own(params))
    shares = shares if jax.lax.axis_size(AXIS) == 1 else jax.lax.psum(shares, AXIS)
    # A GPU adds in no fixed order, so copies would drift apart.
    return shares if jax.lax.axis_size(_COPIES) == 1 else jax.lax.pmean(shares, _COPIES)


def make_steps(objectives: Sequence[Objective], mesh: Mesh) -> Callable[..., tuple[State, Metrics]]:
    """Compiles `(state, batches, count, total steps[, frozen]) -> (state, mean metrics)`.

    It makes an update, in which the objectives go in turn, for each of the first `count` of a stack
    of batches. On a CPU, mapping fresh working memory for a call costs half as much as an update.
    """

    @jax.jit  # Traced once, though it is called twice below.
    def update(state: State, batch: Any, steps: Array, frozen: Any) -> tuple[State, Metrics]:
        rows = len(jax.tree.leaves(batch)[0])
        numbers = jax.lax.axis_index(AXIS) * rows + jnp.arange(rows)
        key, *keys = jax.random.split(state.key, len(objectives) + 1)
        params, optimizers = state.params, []
        metrics: Metrics = {}
        for objective, optimizer, own_key in zip(objectives, state.optimizers, keys, strict=True):
            keys_B = jax.vmap(jax.random.fold_in, (None, 0))(own_key, numbers)
            context = Context(state.step, keys_B, frozen)
            gradients, means = _gradients(objective, params, batch, context)
            own = objective.own(params)
            updates, optimizer = objective.optimizer.update(gradients, optimizer, own)
            scale = objective.schedule((state.step + 1) / steps)
            params = params | optax.apply_updates(own, optax.tree.scale(scale, updates))
            optimizers.append(optimizer)
            metrics |= means
        return State(state.step + 1, key, params, tuple(optimizers)), metrics

    def updates(
        state: State, batches: Any, count: Array, steps: Array, frozen: Any
    ) -> tuple[State, Metrics]:
        def one(n: Array, state: State) -> tuple[State, Metrics]:
            return update(state, jax.tree.map(lambda stack: stack[n], batches), steps, frozen)

        def add(n: Array, carry: tuple[State, Metrics]) -> tuple[State, Metrics]:
            state, metrics = one(n, carry[0])
            return state, optax.tree.add_scale(carry[1], 1 / count, metrics)

        zeros = optax.tree.zeros_like(jax.eval_shape(one, count, state)[1])
        return jax.lax.fori_loop(0, count, add, (state, zeros))

    whole = PartitionSpec()
    specs = (whole, _SPLIT, whole, whole, whole)
    mapped = jax.shard_map(updates, mesh=mesh, in_specs=specs, out_specs=whole, check_vma=False)

    def steps(state: State, batches: Any, count: Array, total: Array, frozen: Any = None) -> Any:
        return mapped(state, batches, count, total, frozen)

    return jax.jit(steps, donate_argnums=0)
