"""Holds a file to what its contest promises."""

from cpsolve.difftest.reference import truth
from cpsolve.reading import Document


def broken(document: Document) -> list[str]:
    """One `file:line: cause` for each guarantee that the file breaks."""
    format = document.format.plain or document.format
    if not (contest := format.contest):
        return []
    found, most = list(document.notes), format.most_cases
    if len(document.puzzles) > most:
        found.append((document.lines[most], f"there are more than {most} cases"))
    for line, puzzle in zip(document.lines, document.puzzles, strict=True):
        found += [(line + below, cause) for below, cause in contest.breaches(puzzle)]
        if contest.surely_solvable and not contest.surely_solvable(puzzle):
            answer = truth(puzzle).answer
            if answer is None:
                found.append((line, "a limit was reached before the case was shown to be solvable"))
            elif answer < 0:
                found.append((line, "the case is unsolvable"))
    return [f"{document.name}:{line}: {cause}" for line, cause in sorted(found)]
