"""The search that all puzzles share: bounds, horizons, the checker, and the calls of CP-SAT."""
