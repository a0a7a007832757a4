"""XLA set up for tiny models, which take longer to compile than to run.

`XLA_FLAGS= pytest` compiles as a user's process does.
"""

import inspect
import os
import subprocess
import sys
from unittest import mock

# Together they compile in a fifth of the time, to code that is a third as fast.
_UNOPTIMISED = "--xla_backend_optimization_level=0"
_PLAINEST = (
    "--xla_cpu_use_fusion_emitters=false",
    "--xla_cpu_parallel_codegen_split_count=1",
    "--xla_llvm_disable_expensive_passes=true",
    "--xla_backend_extra_options=xla_cpu_disable_loop_unrolling,xla_cpu_disable_slp_vectorizer",
)
LONG_RUN = 100  # The steps that repay optimising them.


def quick_flags():
    """XLA aborts on a flag that it has since dropped, so another process tries them first."""
    flags = " ".join([_UNOPTIMISED, *_PLAINEST])
    trial = subprocess.run(
        [sys.executable, "-c", "import jax; jax.jit(abs)(1)"],
        env=os.environ | {"XLA_FLAGS": flags, "JAX_PLATFORMS": "cpu"},
        capture_output=True,
    )
    return _UNOPTIMISED if trial.returncode else flags


def long_runs_tuned():
    """A patch under which a recipe's long run is optimised, timed briefly, and has one device.

    Short runs, and those that name their devices, are still split.
    """
    import jax

    from jaxstyle.training import loop

    train, make_steps = loop.train, loop.make_steps

    def optimised(*arguments, **named):
        options = {"xla_backend_optimization_level": 1} if os.environ["XLA_FLAGS"] else {}
        return jax.jit(make_steps(*arguments, **named), donate_argnums=0, compiler_options=options)

    def tuned(*arguments, **named):
        given = inspect.signature(train).bind(*arguments, **named).arguments
        if given["run"].steps < LONG_RUN or given.get("devices"):
            return train(**given)
        with mock.patch.multiple(loop, make_steps=optimised, _TIMING_SECONDS=0.2):
            return train(**given | {"devices": jax.devices()[:1]})

    return mock.patch.object(loop, "train", tuned)
