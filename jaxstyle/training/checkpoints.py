"""A run's folder: the settings that it belongs to, and its latest state."""

import contextlib
import json
import logging
import os
from collections.abc import Collection, Iterator
from fnmatch import fnmatch
from typing import Any

import jax
from absl.logging import get_absl_logger

from jaxstyle.runtime import hosts, storage
from jaxstyle.runtime.errors import UserError
from jaxstyle.training import clock
from jaxstyle.training.step import State

FORMAT = 2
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
            names = {name for name in names if not fnmatch(name, f"{_RECORD}*{storage.PARTIAL}")}
            taken = names if writes is None else names & set(writes)
            if taken or (folder.exists() and not folder.is_dir()):
                raise UserError(
                    f"{folder} is in use for something else. Choose a new or empty folder."
                )
            _write_record(folder, {"format": FORMAT, "settings": settings})
        return _read_record(folder)

    record = hosts.first(opened)
    if record["format"] > FORMAT:
        raise UserError(f"{folder} was written by a newer jaxstyle. Upgrade to resume it.")
    old = dict(record["settings"])
    if record["format"] == 1 and "steps" in old and settings.get("minutes") is None:
        old.pop("minutes", None)  # A method's share of the time, which is now its deadline.
    # Each host has its own flags and its own copy of the corpus.
    if changes := max(hosts.gather(lambda: _differences(old, settings))):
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


def _write_record(folder: os.PathLike[str] | str, record: dict[str, Any]) -> None:
    storage.write({storage.path(folder) / _RECORD: json.dumps(record, indent=2) + "\n"})


def minutes_trained(folder: os.PathLike[str] | str) -> float:
    """The time that a run has taken up to its latest checkpoint, over all of its restarts."""
    return hosts.first(lambda: _read_record(folder)).get("seconds", 0) / 60


def discard(folder: os.PathLike[str] | str) -> None:
    hosts.first(storage.path(folder).rmtree)


class Checkpoints:
    """Keeps a run's latest state and planned length. A kill during a save leaves the one before.

    Every host writes a part of it, so all must see the folder. With no folder, nothing is kept.
    """

    def __init__(self, folder: os.PathLike[str] | str | None, settings: dict[str, Any]):
        self._folder, self._saved_at = folder, clock.now()
        self._record = {} if folder is None else claim(folder, settings)
        if folder is None:
            return
        with _quiet():
            import orbax.checkpoint as ocp  # Slow to import, and only training needs it.

            self._args = ocp.args
            options = ocp.CheckpointManagerOptions(
                max_to_keep=1, enable_async_checkpointing=False, cleanup_tmp_directories=True
            )
            path = storage.resolved(folder) / "checkpoints"
            self._manager = ocp.CheckpointManager(path, options=options)

    @property
    def steps(self) -> int | None:
        """How long the run is to be, once that is decided."""
        return self._record.get("steps")

    def plan(self, steps: int) -> None:
        self._record["steps"] = steps
        if self._folder is not None:
            _write_record(self._folder, self._record)

    def unsaved_seconds(self) -> float:
        return clock.now() - self._saved_at

    def restore(self, like: State) -> State:
        """The latest state, laid out on the devices of `like`; `like` itself if there is none."""
        with _quiet():
            if self._folder is not None and (step := self._manager.latest_step()) is not None:
                like = self._manager.restore(step, args=self._args.StandardRestore(like))
        self._saved_at = clock.now()
        return like

    def save(self, state: State, steps: int) -> None:
        if self._folder is not None:
            with _quiet():
                step = int(jax.device_get(state.step))
                self._manager.save(step, args=self._args.StandardSave(state))
        self._record["seconds"] = self._record.get("seconds", 0) + self.unsaved_seconds()
        self.plan(steps)
        self._saved_at = clock.now()


@contextlib.contextmanager
def root_logger_kept() -> Iterator[None]:
    """Orbax logs through absl, from threads too, and absl configures a root with no handler.

    So the root is lent the handler that it falls back on anyway.
    """
    root = logging.getLogger()
    with contextlib.ExitStack() as stack:
        if not root.handlers:
            root.addHandler(lent := logging.lastResort or logging.NullHandler())
            stack.callback(root.removeHandler, lent)
        yield


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """Mutes Orbax for the length of one call."""
    logger = get_absl_logger()
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
