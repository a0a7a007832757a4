"""Sentences packed into rows of one length, and batches of rows.

A row holds several sentences, each followed by END, so almost nothing is padding and one compiled
shape serves every length. A training batch depends only on the seed and the step: a run resumes
from its step alone, on any number of hosts and devices.
"""

import abc
import dataclasses
import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import jax
import numpy as np

from jaxstyle.text.sentences import MAX_TOKENS
from jaxstyle.text.vocabulary import END, PAD, UNKNOWN, Vocabulary

ROW_LENGTH = MAX_TOKENS + 1
SLOTS = 6  # The most sentences in a row.
SHARD_ROWS = 64  # Rows that share their softmax candidates.
GROUP_ROWS = 8  # The fewest rows that a device takes.
SHARD_GROUPS = SHARD_ROWS // GROUP_ROWS

T = TypeVar("T")


class Candidates(NamedTuple):
    """The classes of a sampled softmax, for each of S shards of a batch.

    They are stored for each of G groups of rows, so that devices can split a shard between them.
    """

    ids_GxC: Any
    log_chance_GxC: Any  # How likely each was to be drawn, which the softmax corrects for.
    targets_BxT: Any  # The targets, as places in their shard's ids.

    @property
    def ids_SxC(self) -> Any:
        return self.ids_GxC[::SHARD_GROUPS]

    @property
    def log_chance_SxC(self) -> Any:
        return self.log_chance_GxC[::SHARD_GROUPS]


class Batch(NamedTuple):
    """B rows of T tokens with up to K sentences each. An empty slot has index and labels -1."""

    tokens_BxT: Any
    starts_BxK: Any  # The place of each sentence's first token,
    ends_BxK: Any  # and of its END.
    index_BxK: Any  # Which sentence it is.
    labels_BxKxA: Any
    candidates: Candidates | None = None


@dataclasses.dataclass(frozen=True)
class Encoded:
    """Sentences as token ids, end to end, with END after each."""

    ids: np.ndarray
    offsets: np.ndarray  # N + 1 places in `ids`.

    @classmethod
    def from_ids(cls, sentences: Iterable[Sequence[int]]) -> "Encoded":
        """Keeps the first MAX_TOKENS of each sentence."""
        ended = ((*ids[:MAX_TOKENS], END) for ids in sentences)
        return cls.from_flat(np.fromiter(itertools.chain.from_iterable(ended), np.int32))

    @classmethod
    def from_flat(cls, ids: np.ndarray) -> "Encoded":
        return cls(ids, np.concatenate([[0], np.flatnonzero(ids == END) + 1]))

    @classmethod
    def from_text(cls, sentences: Iterable[str], vocabulary: Vocabulary) -> "Encoded":
        """Encodes sentences whose tokens are joined by spaces."""
        return cls.from_ids(vocabulary.encode(sentence.split()) for sentence in sentences)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @functools.cached_property
    def lengths(self) -> np.ndarray:
        """Tokens in each sentence, END included."""
        return np.diff(self.offsets)

    def part(self, start: int, stop: int) -> "Encoded":
        """The sentences from `start` up to `stop`, or to the end."""
        return self.from_flat(self.ids[self.offsets[start] : self.offsets[min(stop, len(self))]])

    def padded(self, which: np.ndarray) -> np.ndarray:
        """Some sentences, one to a row."""
        places = np.arange(ROW_LENGTH)
        ids = self.ids.take(self.offsets[which, None] + places, mode="clip")
        return np.where(places < self.lengths[which, None], ids, PAD)


def pack(lengths: np.ndarray) -> np.ndarray:
    """Puts each sentence in the fullest row that has room. Returns their indices, [rows, SLOTS]."""
    waiting: list[list[int]] = [[] for _ in range(ROW_LENGTH + 1)]  # Next slots, by room left.
    rooms = 0  # Bit r is set when some row has exactly r places left.
    slots, rows = [], 0
    for length in lengths.tolist():
        if fitting := rooms >> length:
            room = length + (fitting & -fitting).bit_length() - 1
            slot = waiting[room].pop()
            if not waiting[room]:
                rooms ^= 1 << room
        else:
            room, slot, rows = ROW_LENGTH, rows * SLOTS, rows + 1
        slots.append(slot)
        if room > length and (slot + 1) % SLOTS:
            waiting[room - length].append(slot + 1)
            rooms |= 1 << (room - length)
    index = np.full(rows * SLOTS, -1, np.int32)
    index[slots] = np.arange(len(slots))
    return index.reshape(rows, SLOTS)


def assemble(data: Encoded, index_BxK: np.ndarray, labels_NxA: np.ndarray | None = None) -> Batch:
    """The batch that holds the sentences of `index_BxK`."""
    used = index_BxK >= 0
    lengths = np.where(used, data.lengths[index_BxK], 0).astype(np.int32)
    stops = lengths.cumsum(1, dtype=np.int32)
    counts = lengths[used]
    shifts = data.offsets[index_BxK[used]] - (counts.cumsum() - counts)
    tokens = np.full((len(index_BxK), ROW_LENGTH), PAD, np.int32)
    filled = np.arange(ROW_LENGTH) < stops[:, -1:]
    tokens[filled] = data.ids[np.repeat(shifts, counts) + np.arange(counts.sum())]
    if labels_NxA is None:
        labels_NxA = np.zeros((len(data), 0), np.int32)
    labels = np.where(used[..., None], labels_NxA[index_BxK], -1).astype(np.int32)
    return Batch(tokens, (stops - lengths) * used, (stops - 1) * used, index_BxK, labels)


def in_order(
    data: Encoded, labels_NxA: np.ndarray | None = None, rows: int = 128
) -> Iterator[Batch]:
    """Every sentence once, in batches of `rows` rows, or of 8 when that is enough for all."""
    index = pack(data.lengths)
    rows = rows if len(index) > 8 else 8
    index = np.pad(index, ((0, -len(index) % rows), (0, 0)), constant_values=-1)
    for start in range(0, len(index), rows):
        yield assemble(data, index[start : start + rows], labels_NxA)


def by_sentence(batches: Iterable[tuple[Batch, Any]], count: int) -> np.ndarray:
    """Turns a result [B, K, ...] for each batch into one result [count, ...] in sentence order."""
    results = None
    for batch, values in batches:
        used, values = batch.index_BxK >= 0, np.asarray(values)
        if results is None:
            results = np.empty((count, *values.shape[2:]), values.dtype)
        results[batch.index_BxK[used]] = values[used]
    assert results is not None, "there must be a sentence"
    return results


class Sampler:
    """Draws each shard's softmax candidates: its own targets, and others at random.

    Subtracting the log of each class's chance to be drawn makes the sampled softmax estimate the
    same distribution as the full one (Bengio and Senécal, 2008).
    """

    def __init__(self, counts: np.ndarray, targets: int = SHARD_ROWS * ROW_LENGTH):
        absent = np.exp(-targets * counts / counts.sum())
        own = (1 - absent).sum()
        self.classes = len(counts)
        self.size = min(64 * int(own / 64 + 6), self.classes)  # Room for over 300 others.
        drawn = np.clip((self.size - own) / max(self.classes - own, 1e-9), 1e-3, 1)
        self.log_chance = np.log1p(-absent * (1 - drawn)).astype(np.float32)

    def __call__(self, targets_BxT: np.ndarray, rng: np.random.Generator) -> Candidates:
        ids, places = [], []
        for targets in targets_BxT.reshape(-1, SHARD_ROWS * targets_BxT.shape[1]):
            own = np.union1d(targets, [PAD, END, UNKNOWN])
            place = own.searchsorted(targets)
            others = rng.choice(self.classes, self.size, replace=False)
            ids.append(np.concatenate([own, others[~np.isin(others, own)]])[: self.size])
            places.append(np.where(place < self.size, place, UNKNOWN))  # Should it ever overflow.
        ids_GxC = np.repeat(np.array(ids, np.int32), SHARD_GROUPS, axis=0)
        local = np.array(places, np.int32).reshape(targets_BxT.shape)
        return Candidates(ids_GxC, self.log_chance[ids_GxC], local)


class Sharded(abc.ABC, Generic[T]):
    """Batches that are drawn a shard at a time, so that a host need draw only those it has rows of.

    A shard is SHARD_ROWS rows, or what is left of a batch.
    """

    rows: int
    seed: int

    @abc.abstractmethod
    def shard(self, step: int, rows: range) -> T:
        """A pytree of arrays, whose first axes are in proportion to the rows."""

    def rng(self, step: int, rows: range) -> np.random.Generator:
        """For one shard's draws."""
        return np.random.default_rng([self.seed, 2, step, rows.start])

    def part(self, step: int, rows: range) -> T:
        """What the step's whole batch holds in these rows."""
        starts = range(rows.start - rows.start % SHARD_ROWS, rows.stop, SHARD_ROWS)
        drawn = range(self.rows)[starts[0] : starts[-1] + SHARD_ROWS]

        def cut(*arrays: np.ndarray) -> np.ndarray:
            whole = np.concatenate(arrays)
            start, stop = (
                (n - drawn.start) * len(whole) // len(drawn) for n in (rows.start, rows.stop)
            )
            return whole[start:stop]

        shards = (self.shard(step, range(self.rows)[n : n + SHARD_ROWS]) for n in starts)
        return jax.tree.map(cut, *shards)

    def __call__(self, step: int) -> T:
        return self.part(step, range(self.rows))


class Batches(Sharded[Batch]):
    """The training batch of each step, drawn from all sentences or those that `among` marks.

    With a vocabulary size, it carries softmax candidates.
    """

    def __init__(
        self,
        data: Encoded,
        labels_NxA: np.ndarray | None,
        *,
        rows: int = SHARD_ROWS,
        seed: int = 0,
        vocabulary_size: int | None = None,
        among: np.ndarray | None = None,
    ):
        self.data, self.labels, self.rows, self.seed = data, labels_NxA, rows, seed
        order = np.random.default_rng(seed).permutation(len(data)).astype(np.int32)
        order = order if among is None else order[among[order]]
        index = pack(data.lengths[order])
        self.index = np.where(index >= 0, order[index], -1)
        self.steps_per_epoch = len(self.index) / rows
        self.sampler = None
        if vocabulary_size:
            self.sampler = Sampler(np.bincount(data.ids, minlength=vocabulary_size))
        self._order = functools.lru_cache(2)(self._shuffle)

    def _shuffle(self, epoch: int) -> np.ndarray:
        return np.random.default_rng([self.seed, 1, epoch]).permutation(len(self.index))

    def sentences(self, step: int, rows: range) -> np.ndarray:
        """Which sentences some of a step's rows hold, [B, K]."""
        epochs, places = np.divmod(step * self.rows + np.array(rows), len(self.index))
        own = [self._order(epoch)[places[epochs == epoch]] for epoch in np.unique(epochs).tolist()]
        return self.index[np.concatenate(own)]

    def shard(self, step: int, rows: range) -> Batch:
        batch = assemble(self.data, self.sentences(step, rows), self.labels)
        if self.sampler is None:
            return batch
        return batch._replace(candidates=self.sampler(batch.tokens_BxT, self.rng(step, rows)))
