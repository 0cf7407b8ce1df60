import numpy as np

import plyforge as pf

WEIGHTS = np.array([[3, 2, 3], [2, 4, 2], [3, 2, 3]])
SMALL = np.array([100, 27, -3], np.int8)
TABLE = pf.table([[1, 2], [3, 4]], "int8")
LINES = np.array([[0, 1, 2], [3, 4, 5]])


def case_views(g):
    g.board[0] = g.board[:, 2]
    g.board[1:, ::2] = g.turn
    column = g.board[:, 1]
    column[g.k % 3] = 2
    return (
        g.board.T,
        g.board[::-1, -1],
        g.board.shape,
        g.board.size,
        g.board[..., 0],
        g.row.reshape(2, -1)[1],
        g.row[None],
    )


def case_overlapping_slices(g):
    g.row[1:] = g.row[:-1]
    g.scores[:] = g.scores[::-1]
    g.board[:] = np.rot90(g.board, g.k)
    g.row[:3] += g.row[1:4] // 50
    g.board[0], g.board[1] = g.board[1], g.board[0]


def case_stores_are_checked(g):
    g.board[0, 0] = g.k
    g.scores += g.a
    g.row[g.b] = 1


def case_arithmetic(g):
    return (
        g.board * WEIGHTS - 1,
        g.row / 4,
        -g.scores % 7,
        abs(g.scores),
        g.board + g.board[0],
        2 ** g.board[1],
        TABLE * 40,
    )


def case_masks(g):
    mine = g.board == g.mover
    g.row[g.row > 10] = 0
    seen = np.zeros((3, 3), dtype=bool)
    seen[0] = True
    return (
        mine & ~seen,
        g.board[mine],
        mine.sum(),
        mine.any(),
        mine.all(axis=0),
        g.row[[0, 5]],
        g.row[LINES],
        1 in g.board,
    )


def case_numpys_own_numbers(g):
    seen = np.zeros(3, bool)
    seen[g.k % 3] = True
    counts = np.zeros(2, np.int8)
    counts[0] = 100
    counts[0] += g.k * 9
    return seen[0] + seen[1], ~seen[0], SMALL[g.k % 3] * 2, counts, SMALL.sum(), np.uint8(g.k) - 9, np.float32(g.a) / 3


def case_reductions(g):
    along = g.board.sum(axis=1), g.board.max(0), np.count_nonzero(g.board, axis=0), g.board.argmin(axis=1)
    return along, g.row.argmax(), g.scores.min(), g.row.mean(), np.prod(g.board[0]), np.cumsum(g.row), np.trace(g.board)


def case_float_sums(g):
    return (np.arange(g.k * 30) / 7).sum()


def case_searching(g):
    rows, columns = np.where(g.board == 1)
    found = np.argwhere(g.board), np.flatnonzero(g.row), np.where(g.row > 3, g.row, -1), g.board[rows, columns]
    return found, np.unique(g.board), np.bincount(g.board.ravel(), minlength=3), np.unravel_index(g.k, (3, 3))


def case_rearranging(g):
    turned = np.fliplr(g.board).diagonal(), np.flip(g.board), np.diag(g.board, 1), g.board.flatten(), np.sort(g.scores)
    return turned, np.roll(g.row, g.k), np.roll(g.board, 1, axis=1), np.concatenate((g.row, g.scores)), g.board.tolist()


def case_new_arrays(g):
    made = np.array([[g.a, 1], [2, g.k]]), np.array([g.k, 0.5]), np.full((2, g.k), 7), np.ones(2), np.zeros_like(g.row)
    return made, np.array(g.row, np.int8) * 3, g.row.astype(float), np.array([c for c in g.row if c > 200], int)


def case_functions(g):
    pointwise = np.maximum(g.row, 5), np.sign(g.scores), np.clip(g.scores, -2, 2), np.sqrt(g.row), np.abs(g.a)
    return pointwise, np.dot(g.board[0], WEIGHTS[0]), g.board @ WEIGHTS, np.array_equal(g.board, g.board.T)


def case_walking(g):
    cells = [(index, cell) for index, cell in np.ndenumerate(g.board) if cell]
    return cells, [g.board[index] for index in np.ndindex(3, 2)], [sum(row) for row in g.board], max(g.row)


def case_functions_that_numpy_runs(g):
    board = g.board.copy()
    np.fill_diagonal(board, g.k)
    return (
        board,
        np.convolve(g.row, [1, 1], mode="valid"),
        np.median(g.row),
        np.pad(g.board, 1),
        np.diff(g.row),
        g.row.std(),
    )
