"""Why a horizon is infeasible: which pieces are to blame, and which rules of the model."""
