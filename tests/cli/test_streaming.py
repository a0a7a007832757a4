import itertools
import queue

import pytest

from jaxstyle.cli.streaming import BATCH_CHARACTERS, BATCH_RECORDS, ReadAhead
from jaxstyle.runtime.errors import UserError
from jaxstyle.text.files.records import Record


def test_a_line_is_handed_on_before_the_next_is_written():
    pipe = queue.Queue()
    batches = iter(ReadAhead(iter(pipe.get, None)))
    for record in map(Record, "abc"):
        pipe.put(record)
        assert next(batches) == [record]
    pipe.put(None)
    assert list(batches) == []


@pytest.mark.parametrize("length", [1, BATCH_CHARACTERS // 10])
def test_endless_input_is_read_at_most_a_batch_ahead(length):
    read = itertools.count()
    batches = iter(ReadAhead(Record("x" * length) for _ in read))
    taken = sum(len(next(batches)) for _ in range(5))
    assert next(read) <= taken + min(BATCH_RECORDS, BATCH_CHARACTERS // length) + 1


def test_an_error_comes_after_the_records_before_it():
    def records():
        yield from map(Record, "abc")
        raise UserError("bad line")

    seen = []
    with pytest.raises(UserError, match="bad line"):
        for batch in ReadAhead(records()):
            seen += batch
    assert [record.raw for record in seen] == list("abc")
