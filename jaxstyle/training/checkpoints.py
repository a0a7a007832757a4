"""A run's folder: the settings that it belongs to, and its latest state."""

import json
import logging
import os
from collections.abc import Collection
from typing import Any

import jax

from jaxstyle.runtime import hosts, storage
from jaxstyle.runtime.errors import UserError
from jaxstyle.training.step import State

FORMAT = 1
_RECORD = "run.json"


def claim(
    location: os.PathLike[str] | str,
    settings: dict[str, Any],
    writes: Collection[str] | None = None,
) -> dict[str, Any]:
    """Ties a folder to its settings and returns its record. Refuses one that has others.

    A new run's folder must be empty or, if the names that it `writes` are given, free of those.
    """
    folder = storage.path(location)
    settings = json.loads(json.dumps(settings))

    def opened() -> dict[str, Any]:
        if not (folder / _RECORD).exists():
            names = {each.name for each in folder.iterdir()} if folder.is_dir() else set()
            taken = names - {f"{_RECORD}.partial"} if writes is None else names & set(writes)
            if taken or (folder.exists() and not folder.is_dir()):
                raise UserError(
                    f"{folder} is in use for something else. Choose a new or empty folder."
                )
            write_record(folder, {"format": FORMAT, "settings": settings})
        return _read_record(folder)

    record = hosts.first(opened)
    if record["format"] > FORMAT:
        raise UserError(f"{folder} was written by a newer jaxstyle. Upgrade to resume it.")
    # Each host has its own flags and its own copy of the corpus.
    if changes := max(hosts.gather(lambda: _differences(record["settings"], settings))):
        raise UserError(
            f"{folder} holds a run with other settings or data ({'; '.join(changes)}). "
            "Choose another folder, or delete this one to start again."
        )
    return record


def _differences(old: Any, new: Any, name: str = "") -> list[str]:
    """Settings that a later release added are absent from `old`, and do not count."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [line for key in old for line in _differences(old[key], new.get(key), key)]
    return [] if old == new else [f"{name} was {old}, now {new}"]


def _read_record(folder: os.PathLike[str] | str) -> dict[str, Any]:
    return json.loads(storage.path(folder).joinpath(_RECORD).read_bytes())


def write_record(folder: os.PathLike[str] | str, record: dict[str, Any]) -> None:
    storage.write({storage.path(folder) / _RECORD: json.dumps(record, indent=2) + "\n"})


def minutes_trained(folder: os.PathLike[str] | str) -> float:
    """The time that a run has taken up to its latest checkpoint, over all of its restarts."""
    return hosts.first(lambda: _read_record(folder)).get("seconds", 0) / 60


class Checkpoints:
    """Keeps the latest state. A kill during a save leaves the one before.

    Every host writes a part of it, so all must see the folder.
    """

    def __init__(self, folder: os.PathLike[str] | str):
        import orbax.checkpoint as ocp  # Slow to import, and only training needs it.

        logging.getLogger("absl").setLevel(logging.ERROR)
        self._args = ocp.args
        options = ocp.CheckpointManagerOptions(
            max_to_keep=1, enable_async_checkpointing=False, cleanup_tmp_directories=True
        )
        path = storage.resolved(folder) / "checkpoints"
        self._manager = ocp.CheckpointManager(path, options=options)

    def restore(self, like: State) -> State:
        """The latest state, laid out on the devices of `like`; `like` itself if there is none."""
        step = self._manager.latest_step()
        if step is None:
            return like
        return self._manager.restore(step, args=self._args.StandardRestore(like))

    def save(self, state: State) -> None:
        self._manager.save(int(jax.device_get(state.step)), args=self._args.StandardSave(state))
