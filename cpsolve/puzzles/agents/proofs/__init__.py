"""The methods in which CP-SAT gives both a plan and the proof that no plan is cheaper."""
