"""Differential testing: make cases, try a model or a program on them, and shrink what fails."""
