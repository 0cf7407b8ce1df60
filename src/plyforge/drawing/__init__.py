"""Pictures of positions, and plots. It knows no game."""
