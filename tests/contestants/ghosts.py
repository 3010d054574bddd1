"""A student's Halloween program. An argument names the usual mistake that it is to make."""

import sys
from itertools import combinations, product

MISTAKE = sys.argv[1] if sys.argv[1:] else None
ROOM = 8 if MISTAKE == "small-array" else 256
seen = set()


def is_legal(now, then):
    for a, b in combinations(range(len(now)), 2):
        a_follows, b_follows = then[a] == now[b], then[b] == now[a]
        if then[a] == then[b] or (a_follows and b_follows and MISTAKE != "swap"):
            return False
        if (a_follows or b_follows) and MISTAKE == "no-following":
            return False
    return True


def solve(text, width, ghosts):
    floor = [cell for cell, character in enumerate(text) if character != "#"]
    moves = [None] * ROOM
    for number, cell in enumerate(floor):
        near = (cell, cell - 1, cell + 1, cell - width, cell + width)
        moves[number] = [floor.index(other) for other in near if text[other] != "#"]
    start, goal = (tuple(floor.index(text.index(c)) for c in s[:ghosts]) for s in ("abc", "ABC"))
    if MISTAKE != "stale-state":
        seen.clear()
    layer, steps = [start], 0
    while layer and goal not in layer:
        further = []
        for now in layer:
            for then in product(*(moves[cell] for cell in now)):
                if then not in seen and is_legal(now, then):
                    seen.add(then)
                    further.append(then)
        layer, steps = further, steps + 1
    return steps if layer else -1


while (header := input().split()) != ["0", "0", "0"]:
    width, height, ghosts = map(int, header)
    print(solve("".join(input() for _ in range(height)), width, ghosts))
