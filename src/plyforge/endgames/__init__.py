"""Endgame tables of checkers and chess: every position with few pieces, a byte for each."""
