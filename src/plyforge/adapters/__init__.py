"""Plyforge in the terms of other programs: their protocols and their tables."""
