"""A user's rule, written against the third release: nobody makes three moves in a row.

The first agent also keeps off the middle row at step 5, which may lie past the plan's end.
"""


def add(model, puzzle, at):
    for agent in range(len(puzzle.starts)):
        rests = []
        for now, then in zip(at, at[1:], strict=False):  # noqa: RUF007
            rests.append(rest := model.new_bool_var(""))
            for cell, here in now[agent].items():
                model.add_bool_or(~rest, ~here, then[agent][cell])
        for t in range(len(rests) - 2):
            model.add_bool_or(rests[t : t + 3])
    for x in range(-1, puzzle.width + 1):  # A cell off the map is false.
        model.add_bool_or(~at[5][0][x, 1])
