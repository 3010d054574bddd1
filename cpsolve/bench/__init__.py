"""`cpsolve bench`: timing solvers on a suite, storing the results, and judging them."""
