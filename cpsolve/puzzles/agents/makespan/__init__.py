"""The `groups` backend for the makespan, which is for maps too large for one whole model."""
