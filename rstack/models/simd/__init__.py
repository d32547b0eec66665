"""Vector arithmetic that rounds as a scalar loop would, for solvers whose path hangs on the last bit."""
