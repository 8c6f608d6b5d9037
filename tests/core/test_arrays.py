import numpy as np
import pytest

from explorer.core.arrays import blocks, on_two_cores


@pytest.mark.parametrize("count", [3, 500])
def test_two_cores_do_each_part_once_and_pass_a_fault_on(count):
    done = np.zeros(count, int)

    def work(part):
        done[part] += 1

    parts = list(blocks(count, 1, 2))
    on_two_cores(work, parts)
    assert (done == 1).all()
    with pytest.raises(ZeroDivisionError):
        on_two_cores(lambda part: 1 / (part.start - 2), parts)
