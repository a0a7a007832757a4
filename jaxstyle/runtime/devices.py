"""Sharing inference among the devices of one host."""

import itertools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import jax

from jaxstyle.runtime.hosts import parts

T = TypeVar("T")
_DEVICE_ITEMS = 1024  # Fewer do not repay a device's compilation.


def over_devices(work: Callable[[list], list[T]], items: list) -> list[T]:
    """`work(items)`, with a thread and a part of the items for each of this host's devices."""
    devices = jax.local_devices()[: len(items) // _DEVICE_ITEMS]
    if len(devices) < 2:
        return work(items)

    def on(device: jax.Device, part: list) -> list[T]:
        with jax.default_device(device):
            return work(part)

    with ThreadPoolExecutor(len(devices)) as pool:
        return list(itertools.chain(*pool.map(on, devices, parts(items, len(devices)))))


class _Cache(dict):
    def __reduce__(self) -> tuple[Any, ...]:
        """A device means nothing to another process, so a pickled copy starts empty."""
        return _Cache, ()


def per_device(build: Callable[[Any], T]) -> Any:
    """A cached property with a value for each device, so that weights are copied there once."""

    def get(self: Any) -> T:
        values = vars(self).setdefault(f"{build.__name__}_by_device", _Cache())
        device = jax.default_device.value or jax.local_devices()[0]
        if device not in values:
            values[device] = build(self)
        return values[device]

    return property(get)
