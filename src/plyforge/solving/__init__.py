"""Exact values: searches that prove a result, and never guess."""
