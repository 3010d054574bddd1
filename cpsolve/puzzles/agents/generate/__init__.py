"""Cases of agents for `gen` and `diff`: drawing them, constructing them and shrinking them."""
