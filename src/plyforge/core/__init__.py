"""The game class, its compiler, positions and the checker of games."""
