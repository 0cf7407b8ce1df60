"""The published experiments. Each is a module here with `run(lab)`; see `lab.Lab` for what it may use."""

from typing import NamedTuple


class Experiment(NamedTuple):
    module: str
    title: str
    records: str = ""  # the game whose files `--from` gives it, if it reads any
    needs_records: bool = False


EXPERIMENTS = {
    "alpha-beta": Experiment("alpha_beta", "What pruning, chance, the horizon and noise do to minimax"),
    "book-learning": Experiment("book_learning", "What opening books learn, and what it costs them", "othello"),
}
