"""Ways to learn an evaluator, and the runs that they make."""
