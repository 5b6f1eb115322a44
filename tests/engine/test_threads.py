import threading

import pytest

from groundswell.threads import in_order, shared_map


def test_work_that_shares_out_more_work_finishes_in_order():
    def doubled(numbers):
        return list(shared_map(lambda number: 2 * number, numbers, 2))

    assert list(shared_map(doubled, [[1, 2], [3, 4], [5, 6]], 2)) == [[2, 4], [6, 8], [10, 12]]


def test_threads_are_used_again_and_a_failure_stops_what_waits():
    for _ in range(2):
        before = threading.active_count()
        for _ in range(20):
            assert list(in_order(abs, iter([-1, -2, -3]))) == [1, 2, 3]
    assert threading.active_count() <= before + 1
    started = []
    with pytest.raises(ZeroDivisionError):
        list(in_order(lambda number: started.append(number) or 1 / number, range(100)))
    assert len(started) <= 3
