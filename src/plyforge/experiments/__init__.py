"""The published experiments. Each is a module here with `run(lab)`; see `lab.Lab` for what it may use."""

from typing import NamedTuple


class Experiment(NamedTuple):
    module: str
    title: str
    records: str = ""  # the game whose files `--from` gives it, if it reads any
    needs_records: bool = False


EXPERIMENTS = {
    "samuel-book": Experiment("samuel_book", "Checkers learned from the masters' moves", "checkers", True),
    "samuel-rote": Experiment("samuel_rote", "Checkers learned by rote", "checkers"),
    "samuel-terms": Experiment("samuel_terms", "Alpha against Beta, and the choice of terms"),
    "xiangqi-values": Experiment("xiangqi_values", "Xiangqi piece values by TD(lambda)"),
    "knightcap": Experiment("knightcap", "TDLeaf, TD and TreeStrap learn chess from material alone"),
    "td-gammon": Experiment("td_gammon", "A network learns backgammon from nothing"),
    "alpha-beta": Experiment("alpha_beta", "What pruning, chance, the horizon and noise do to minimax"),
    "book-learning": Experiment("book_learning", "What opening books learn, and what it costs them", "othello"),
    "mgss-othello": Experiment("mgss_othello", "MGSS*, MGSS2 and set values against alpha-beta in Othello"),
    "mgss-chess": Experiment("mgss_chess", "Metareasoning against alpha-beta in chess"),
    "mgss-backgammon": Experiment("mgss_backgammon", "The value of computation with dice, against Star2"),
    "rivest-connect-four": Experiment("rivest_connect_four", "Min/max approximation against alpha-beta"),
    "selective": Experiment("selective", "A round robin of all the selective searches"),
}
