"""Each rule of the blocks, on every model at every strength, and by BFS."""

from drawn import blocks
from ways import PROVING, WAYS, ways

from cpsolve import solve

on_blocks = ways(WAYS)


@on_blocks
def test_boxes_that_touch_are_already_apart(way):
    assert solve(blocks("AAB A.B CCC"), **way).plan == (((0, 0),) * 3,)


@on_blocks
def test_boxes_that_share_only_an_empty_corner_are_not_apart(way):
    assert solve(blocks("AA. A.B .BB"), **way).answer == 1


@on_blocks
def test_pieces_slide_round_each_other_not_through(way):
    assert solve(blocks("A.A A.A ABA AAA"), **way).answer == 3


@on_blocks
def test_only_one_piece_slides_in_a_step(way):
    assert solve(blocks("BA.. AAAA ..AC"), **way).answer == 1 + 1


@on_blocks
def test_one_piece_is_apart(way):
    assert solve(blocks("AA"), **way).answer == 0


@ways([*PROVING, {"prune": 2}])
def test_a_locked_pair_is_unsolvable_though_a_third_piece_is_free(way):
    result = solve(blocks("AAA. ABAC AAA."), **way)
    assert (result.answer, result.reason) == (-1, "pieces A and B are locked together")


@ways(PROVING)
def test_three_pieces_can_be_locked_though_no_two_are(way):
    puzzle = blocks("AACB BAAB CBAB")
    assert all(solve(puzzle.subset(pair), **way).answer >= 0 for pair in ([0, 1], [0, 2], [1, 2]))
    assert solve(puzzle, **way).answer == -1
