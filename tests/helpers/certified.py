"""Certificates, given to the verifier as it would read them from a file."""

import json

from bfs_reference.verify import bound_by, puzzle_of, verify
from cpsolve.api.certificates import stated


def claiming(puzzle, bound=0, plan=None, pieces=None, **evidence):
    """A certificate written by hand. Its evidence names all the pieces, unless some are given."""
    pieces = list(range(len(puzzle.names))) if pieces is None else pieces
    claims = {"plan": plan, "lower_bound": bound, "evidence": {"pieces": pieces, **evidence}}
    return json.loads(json.dumps({"version": 1, "puzzle": stated(puzzle), **claims}))


def verified(certificate):
    return verify(puzzle_of(certificate), certificate, lambda _: None)


def derived(certificate):
    """The bound that the verifier finds, or None if it finds that there is no plan."""
    evidence, claim = certificate["evidence"], certificate["lower_bound"]
    return bound_by(puzzle_of(certificate), evidence, claim, lambda _: None)
