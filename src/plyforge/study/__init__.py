"""A designer's report: whether a game is fair and deep, as a player that has learned it finds."""
