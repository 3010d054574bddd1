"""The horizon search, and the one place that calls CP-SAT. It names no puzzle."""
