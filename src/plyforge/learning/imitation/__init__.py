"""Learning from book moves (Samuel, 1967): the recorded move should lead to a higher value than any other."""
