import pytest

from benchmarks.curves import Curve, Point


def test_the_stopwatch_stands_still_during_evaluation():
    now = [100.0]

    def slow_evaluation():
        now[0] += 60
        return 1.0

    curve = Curve("system", clock=lambda: now[0])
    for _ in range(2):
        now[0] += 5
        curve.record(slow_evaluation)
    assert [point.seconds for point in curve.points] == [5, 10]


def test_the_time_to_a_target_is_that_of_the_first_crossing():
    curve = Curve("system", [Point(10, 4.0), Point(20, 2.0), Point(30, 3.5), Point(40, 1.0)])
    assert [curve.seconds_to(target) for target in (5.0, 3.0, curve.best)] == [10, 15, 40]
    with pytest.raises(ValueError, match="never reached"):
        curve.seconds_to(0.5)
