"""The functions of the public API: reading puzzles, solving them and checking plans."""
