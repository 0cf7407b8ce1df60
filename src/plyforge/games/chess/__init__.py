"""Chess: rules, notation, evaluation and record formats."""
