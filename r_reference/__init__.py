"""Real R as the judge: the cases, the tolerances and R's recorded outputs."""
