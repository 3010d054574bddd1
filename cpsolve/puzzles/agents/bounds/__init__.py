"""Lower bounds on the makespan, the candidates for a model, and proofs that there is no plan."""
