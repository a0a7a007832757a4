"""Sentences and their scripts, packed several to a row so that one compiled shape serves all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jaxstyle.methods.seq2seq.bart import PAD
from jaxstyle.methods.seq2seq.network import Batch, Sources
from jaxstyle.methods.seq2seq.script import NONE, Actions, Source, Speller, Steps, between, steps_of


class Example(NamedTuple):
    """A pair, ready to train on. Each row of `script_Tx8` is a step and its action."""

    tokens: list[int]
    bounds: list[int]
    style: int
    script_Tx8: np.ndarray

    @classmethod
    def of(cls, source: Source, target: Source, style: int, speller: Speller) -> "Example":
        return cls.acting(source, between(source, target, speller), style)

    @classmethod
    def acting(cls, source: Source, actions: Sequence[Actions], style: int) -> "Example":
        rows = [
            step + action for step, action in zip(steps_of(source, actions), actions, strict=True)
        ]
        return cls(source.tokens, source.bounds, style, np.array(rows, np.int32))

    @property
    def sizes(self) -> tuple[int, int, int]:
        """Its source tokens, its steps, and how many of those write."""
        written = self.script_Tx8[:, len(Steps._fields)]
        return len(self.tokens), len(written), int((written != NONE).sum())

    def fits(self, room: Sequence[int]) -> bool:
        return all(map(int.__le__, self.sizes, room))


def pack(
    sizes: Sequence[Sequence[int]], room: Sequence[int], open_rows: int = 32
) -> list[list[int]]:
    """Puts each item in the first of the `open_rows` that has `room` for all of its sizes."""
    rows: list[list[int]] = []
    unfilled: list[tuple[list[int], list[int]]] = []
    for item, size in enumerate(sizes):
        roomy = (
            each
            for each in unfilled
            if size[0] <= each[1][0] and all(map(int.__le__, size, each[1]))
        )
        row, left = next(roomy, ([], list(room)))
        if not row:
            if len(unfilled) == open_rows:
                unfilled.remove(min(unfilled, key=lambda each: each[1][0]))
            rows.append(row)
            unfilled.append((row, left))
        row.append(item)
        left[:] = map(int.__sub__, left, size)
    return rows


def sources(
    rows: Sequence[Sequence[Source | Example]], styles: Sequence[Sequence[int]], width: int
) -> Sources:
    shape = (len(rows), width)
    tokens, owners = np.full(shape, PAD, np.int32), np.full(shape, NONE, np.int32)
    positions, targets = np.zeros(shape, np.int32), np.zeros(shape, np.int32)
    bounds = np.zeros(shape, bool)
    for b, row in enumerate(rows):
        start = 0
        for owner, (each, style) in enumerate(zip(row, styles[b], strict=True)):
            own = b, slice(start, start + len(each.tokens))
            tokens[own], positions[own] = each.tokens, range(len(each.tokens))
            owners[own], targets[own] = owner, style
            bounds[own][each.bounds] = True
            start += len(each.tokens)
    return Sources(tokens, positions, owners, targets, bounds)


def batch(rows: Sequence[Sequence[Example]], room: Sequence[int]) -> Batch:
    """Rows of examples, with `room` for so many source tokens, steps and writes."""
    width, length, writes = room
    count = len(Steps._fields)
    table = np.zeros((len(rows), length, count + len(Actions._fields)), np.int32)
    table[..., count:] = NONE
    owners, offsets = np.full((2, len(rows), length), [[[NONE]], [[0]]], np.int32)
    for b, row in enumerate(rows):
        start = offset = 0
        for owner, each in enumerate(row):
            own = b, slice(start, start + len(each.script_Tx8))
            table[own], owners[own], offsets[own] = each.script_Tx8, owner, offset
            start, offset = start + len(each.script_Tx8), offset + len(each.tokens)
    columns = np.moveaxis(table, -1, 0)
    steps, actions = Steps(*columns[:count]), Actions(*columns[count:])
    for places in (steps.opened, steps.resumed, actions.starts, actions.stops):
        places += offsets * (places != NONE)
    order = np.argsort(actions.written == NONE, kind="stable")[:, :writes].astype(np.int32)
    order[np.take_along_axis(actions.written, order, 1) == NONE] = NONE
    styles = [[each.style for each in row] for row in rows]
    return Batch(sources(rows, styles, width), owners, steps, actions, order)
