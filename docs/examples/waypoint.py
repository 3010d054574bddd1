"""A rule: the first agent passes the cell (0, 1) on its way."""


def add(model, puzzle, at):
    model.add_bool_or([now[0].get((0, 1), False) for now in at])
