"""Provably shortest solutions to grid motion puzzles. docs/api.md describes these names."""
