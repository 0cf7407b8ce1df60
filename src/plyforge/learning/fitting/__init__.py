"""Fitters hold a model's weights as floats, and move them by gradient. There is a file for each kind of model."""
