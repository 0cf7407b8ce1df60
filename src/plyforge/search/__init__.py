"""Searches. None knows any game: each asks who moves, so passes, extra turns and dice need no tricks."""
