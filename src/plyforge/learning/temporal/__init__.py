"""Temporal-difference learning: TD(lambda), TDLeaf(lambda), TreeStrap, and their classic experiments."""
