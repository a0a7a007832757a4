"""Batches that are large when input is plentiful and prompt when it trickles in."""

import threading
from collections.abc import Iterable, Iterator

from jaxstyle.text.files.records import Record

BATCH_RECORDS = 4096
BATCH_CHARACTERS = 500_000


class ReadAhead:
    """Reads one batch ahead in a thread. Iterating takes whatever has arrived so far.

    So a file is rewritten thousands of lines at a time, while a program that writes one line and
    waits gets its answer. An error in reading is raised after the records before it. A batch holds
    work for as many `devices` as are given.
    """

    def __init__(self, records: Iterable[Record], devices: int = 1) -> None:
        self._devices = devices
        self._changed = threading.Condition()
        self._batch: list[Record] = []
        self._characters = 0
        self._done = False
        self._error: Exception | None = None
        threading.Thread(target=self._read, args=(records,), daemon=True).start()

    def __iter__(self) -> Iterator[list[Record]]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._batch or self._done)
                batch, self._batch, self._characters = self._batch, [], 0
                self._changed.notify()
            if batch:
                yield batch
            elif self._error:
                raise self._error
            else:
                return

    def _has_room(self) -> bool:
        filled = max(len(self._batch) / BATCH_RECORDS, self._characters / BATCH_CHARACTERS)
        return filled < self._devices

    def _read(self, records: Iterable[Record]) -> None:
        try:
            for record in records:
                with self._changed:
                    self._changed.wait_for(self._has_room)
                    self._batch.append(record)
                    self._characters += len(record.raw)
                    self._changed.notify()
        except Exception as error:
            self._error = error
        with self._changed:
            self._done = True
            self._changed.notify()
