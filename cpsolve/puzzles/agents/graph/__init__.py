"""The map as the solvers see it: numbered cells and moves, distances, and candidates."""

MOST_PLAIN_POSITIONS = 1000
"""Up to so many agents times cells, Numba is never imported. That covers the contest's inputs."""
