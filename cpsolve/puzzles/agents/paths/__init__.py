"""The floor of a map as a graph, and the distances on it."""
