"""Many runs at once: limited processes, workers, and the benchmark built on them."""
