"""A rule: both of the first two agents pass the cell (1, 1), and agent 1 only after agent 0."""

CELL = (1, 1)


def add(model, puzzle, at):
    first = [now[0][CELL] for now in at]
    second = [now[1][CELL] for now in at]
    model.add_bool_or(second)
    for t, is_there in enumerate(second):
        model.add_bool_or(first[:t]).only_enforce_if(is_there)
