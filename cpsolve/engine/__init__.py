"""Pruning, the horizon search, groups, and the one place that calls CP-SAT."""
