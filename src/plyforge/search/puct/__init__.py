"""PUCT (Rosin, 2011; Silver et al., 2017): tree search that is led by a model's value and its priors for moves.

Proofs follow Winands, Bjornsson and Saito's MCTS-Solver (2008). Threads share the tree, and keep apart by virtual loss.
"""
