import numpy as np
import pytest

from evaluation.scoring.arrays import NO_ITEM, NO_RESULT, items_at


@pytest.mark.parametrize("large", [9, 2**40])
def test_a_result_finds_only_its_own_tasks_item_however_large_the_ids(large):
    task, destination, of_query = np.array([2, 0, 0]), np.array([5, large, 5]), np.array([0, 0, 1, 2])
    results = np.array([[5, large], [7, 0], [5, large], [large, 5]])
    expected = [[2, 1], [NO_ITEM, NO_RESULT], [NO_ITEM, NO_ITEM], [NO_ITEM, 0]]
    assert items_at(task, destination, of_query, results).tolist() == expected
