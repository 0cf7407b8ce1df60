"""A game's class and its hooks, its compiled rules, its positions, and the check of all these."""
