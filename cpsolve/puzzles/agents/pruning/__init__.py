"""The pruning, which gives a model fewer candidates by searching a few agents alone."""
