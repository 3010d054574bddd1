"""A rule: an agent stops before each turn, and before it goes back the way that it came."""


def add(model, puzzle, at):
    for before, now, then in zip(at, at[1:], at[2:], strict=False):
        for agent, places in enumerate(now):
            across = model.new_bool_var("")  # Whether any move in these two steps is along x.
            for (x, y), here in places.items():
                row = [(x - 1, y), (x, y), (x + 1, y)]
                column = [(x, y - 1), (x, y), (x, y + 1)]
                model.add_bool_or(~before[agent][x, y], here, ~then[agent][x, y])
                for near in (before[agent], then[agent]):
                    model.add_bool_or(~here, ~across, *(near[cell] for cell in row))
                    model.add_bool_or(~here, across, *(near[cell] for cell in column))
