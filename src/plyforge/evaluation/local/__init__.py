"""The local network, which shares its weights across the board as a convolution does, but looks them up in tables.

It is a relative of n-tuple networks and of Rapfi's Mixnet (Jin, Duan and Hang, 2025).

    a cell's channels = clamp(a row for each pattern around the cell + a row for the mover and for each number)
    flat channels     = clamp(a row for each piece on its cell + a row for the mover and for each number)
    hidden            = ReLU of the cells' sum, their maximum, and the flat channels
    output            = a weighted sum of hidden
    a move's logit    = its own row . context + for each cell that it touches, the channels . a vector for the role

The context is linear in `hidden`. The flat channels see what no pattern can, and are all that a game without a board
has. `wiring` says which rows there are, `tracker` keeps up with which of them a position picks, and `head` does the
rest. The evaluator sums rows in 16-bit integers, and the fitter in floats.
"""
