"""The size of a team's flow. Its answers are compared with BFS in `test_site_solving.py`."""

import pytest

from cpsolve.puzzles.agents.bounds.flow import longest_horizon


@pytest.mark.parametrize("cells", [1, 1000, 1 << 20])
def test_every_node_has_a_number_of_32_bits_however_much_memory_there_is(cells):
    nodes = (longest_horizon(cells, memory_limit=1 << 60) + 1) * cells
    assert 2**31 - cells <= nodes < 2**31
