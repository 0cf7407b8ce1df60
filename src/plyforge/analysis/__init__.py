"""Asking a player about positions: one of them, each of a game, or those on record."""
