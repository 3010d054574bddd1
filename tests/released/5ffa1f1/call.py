"""A user's rule, written against the third release: agent b calls at (1, 0) before a arrives."""

STOP = (1, 0)


def add(model, puzzle, at):
    a, b = puzzle.names.index("a"), puzzle.names.index("b")
    calls = [now[b].get(STOP, False) for now in at]
    model.add_bool_or(calls)
    (goal,) = puzzle.allowed_goals[a]
    for t, now in enumerate(at):
        model.add_bool_or(calls[:t]).only_enforce_if(now[a][goal])
