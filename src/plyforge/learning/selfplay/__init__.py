"""The default method: a network learns from its own games, from the rules alone."""
