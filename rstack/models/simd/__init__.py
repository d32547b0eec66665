"""Vector arithmetic that rounds exactly as a scalar loop would, for solvers whose path hangs on the last bit."""
