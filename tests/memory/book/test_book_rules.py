import random
import shlex
import subprocess
import sys

import pytest
from book_support import built, check_graph, games_file, rows, shown, start, teach
from support import CONNECT_FOUR, KALAH, PIG, data, engine, position, random_line

import plyforge as pf
from plyforge.arena.referee import play_game
from plyforge.experiments.book_games import CachedMatches, Contestant
from plyforge.memory.book.crafty import trend_value
from plyforge.memory.book.entries import BookMove, set_shares
from plyforge.memory.book.learning import RULES
from plyforge.memory.book.mchess import verdict

BOOK = ["e4 e5 Nf3 Nc6 Bb5", "e4 e5 Nf3 Nc6 Bb5", "e4 e5 Nc3", "e4 e5 f4", "d4 d5"]
IN_BOOK = "e4 e5 Nf3 Nc6 Bb5"
LONG = f"{IN_BOOK} a6 Ba4 Nf6 O-O Be7 Re1 b5 Bb3 d6 c3 O-O h3 Na5 Bc2 c5 d4 Qc7 Nbd2 Nc6 d5"
FALLING = list(range(20, -160, -18))
RISING = list(range(0, 100, 10))


def test_craftys_formula():
    assert trend_value([20, -30, -120], depth_factor=4) == -48
    assert trend_value([-120, -50, 40], depth_factor=4) == 4
    assert trend_value([-900], rating_lead=2000) == -1750


def test_craftys_choice():
    def chosen(*learned):
        moves = [BookMove(str(at), at, 10 - at, learn=learn) for at, learn in enumerate(learned)]
        set_shares(moves, "crafty")
        return [move.code for move in moves if move.share]

    assert chosen(0, 0, 0, 0, 0, 0, 0) == [0, 1, 2, 3, 4]
    assert chosen(-80, -79, 0) == [1, 2] and chosen(99, 100) == [1] and chosen(-300, -100) == [0, 1]


def test_crafty_bans_the_last_choice_of_a_loss(tmp_path):
    teach(book := built(tmp_path, "chess", BOOK), "crafty", "chess", LONG, -1)
    choice = shown(book, "chess", "e4 e5")["g1f3"]
    assert (choice.banned, choice.learn, choice.share) == (True, -300, 0) and "lost game" in choice.reasons[0]
    assert shown(book, "chess")["e2e4"].learn == -100 and not shown(book, "chess", "e4 e5 Nf3 Nc6")["f1b5"].banned
    answers = {pf.analyse(position("chess", moves="e4 e5"), f"random:book={book},seed={n}").move for n in range(20)}
    assert answers == {"b1c3", "f2f4"}
    assert pf.book_reset("chess", book).games == 1
    assert shown(book, "chess", "e4 e5") == shown(built(tmp_path, "chess", BOOK, "fresh.book"), "chess", "e4 e5")


def test_crafty_goes_by_the_trend_otherwise(tmp_path):
    teach(book := built(tmp_path, "chess", BOOK), "crafty", "chess", LONG, 0, scores=FALLING)
    assert shown(book, "chess", "e4 e5")["g1f3"].learn == pytest.approx(-142, abs=1)
    teach(book, "crafty", "chess", LONG, 1, scores=RISING)
    assert shown(book, "chess", "e4 e5")["g1f3"].learn == pytest.approx((-142 + 22) / 2, abs=1)


def test_a_dead_end_bans_the_move_that_leads_there(tmp_path):
    teach(book := built(tmp_path, "chess", BOOK), "mchess", "chess", LONG, 0, scores=FALLING)
    teach(book, "crafty", "chess", "e4 e5 Nf3 Nc6 Bc4", 0, scores=[0])
    assert "all banned" in shown(book, "chess", "e4 e5")["g1f3"].reasons[0]


def test_mchess_verdicts():
    assert [verdict([first] * 10, 0, is_lost=True) for first in (0, 40)] == ["delete", "wait"]
    assert verdict(FALLING, 0) == "delete" and verdict(FALLING, 1) == "wait"
    assert verdict(RISING, 0) == "add" and verdict([0, 50, 10, 60, 20, 90], 0) == "wait"
    assert verdict([0, 20, 40], 0) == "wait" and verdict([0, 20, 40], 1) == "add"
    generator = random.Random(0)
    for scores in ([generator.randint(-90, 90) for _ in range(3)] for _ in range(500)):
        assert verdict(scores, 0) != ("delete" if scores[-1] >= scores[0] else "add")


def test_mchess_adds_and_deletes(tmp_path):
    teach(book := built(tmp_path, "chess", BOOK), "mchess", "chess", LONG, 0, scores=RISING)
    words = LONG.split()
    weights = [[move.weight for move in shown(book, "chess", " ".join(words[:ply])).values()] for ply in range(6, 15)]
    assert weights == [[1], [0]] * 4 + [[]]
    teach(book := built(tmp_path, "chess", BOOK, "b.book"), "mchess", "chess", LONG, 0, scores=FALLING)
    assert "deleted" in shown(book, "chess", "e4 e5 Nf3 Nc6")["f1b5"].reasons[0]


def test_a_search_keeps_off_a_banned_move(tmp_path):
    best = pf.analyse("othello", "alphabeta:depth=2").move
    line = position("othello", moves=best)
    for _ in range(2):
        line = line.play(line.codes[0])
    teach(book := built(tmp_path, "othello", [best]), "mchess", "othello", " ".join(line.history), -1, scores=[0])
    found = pf.analyse("othello", f"alphabeta:depth=2,book={book}")
    assert found.move != best and found.depth == 2


def test_lowering_adds_nothing_and_raises_nothing(tmp_path):
    book = built(tmp_path, "chess", BOOK)
    shares = [0.8]
    assert teach(book, "lower", "chess", LONG, 1) == 0
    for weight in (2, 1, 1):
        teach(book, "lower", "chess", LONG, -1)
        shares.append((move := shown(book, "chess")["e2e4"]).share)
        assert move.weight == weight and 0 < shares[-1] < shares[-2]
    assert shown(book, "chess", "e4")["e7e5"].weight == 4 and not shown(book, "chess", IN_BOOK)


def test_romi_plays_the_line_that_beat_it(tmp_path):
    first = position("othello")
    who = pf.player("random", book=tmp_path / "new.book", learn="romi")
    with who.start(first.rules) as romi, pf.player("alphabeta:depth=3").start(first.rules) as strong:
        lost = play_game([romi, strong], first)
        assert lost.result < 0
        for after in lost.end.line()[1:]:
            found = romi.think(after.parent)
            assert found.reason.startswith("book: a winning line") == (after.parent.turn == 1)
            assert after.parent.turn == 0 or found.code == after.last_code


def test_romis_penalties_turn_the_search_and_are_capped(tmp_path):
    book = tmp_path / "new.book"
    best = pf.analyse("othello", "alphabeta:depth=2").move
    for _ in range(27):
        teach(book, "romi", "othello", best, -1)
    assert shown(book, "othello")[best].learn == -50
    assert pf.analyse("othello", f"alphabeta:depth=2,book={book}").move != best


def test_buro_negamaxes_and_repeats_no_lost_game(tmp_path):
    book = built(tmp_path, "othello", ["f5 d6 c3", "f5 f6 e6"])
    pf.match("othello", f"alphabeta:depth=1,book={book},learn=buro", "alphabeta:depth=4", 16)
    lost = rows(book, "SELECT moves FROM games WHERE source LIKE '% lost as %'")
    assert len(set(lost)) == len(lost) > 4 and len(check_graph(book)) > 500


def test_buro_counts_a_cycle_as_a_draw(tmp_path):
    teach(book := tmp_path / "new.book", "buro", "chess", "Nf3 Nf6 Ng1 Ng8 e4", -1)
    check_graph(book)
    assert shown(book, "chess", "Nf3 Nf6 Ng1")["f6g8"].value == 0.5 and shown(book, "chess")["e2e4"].value == 0


class First:
    def choose(self, position):
        return position.moves[0]


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    ("game", "who"), [(PIG, "star2:depth=1"), ("backgammon", "random"), (KALAH, First), (CONNECT_FOUR, "mcts:nodes=30")]
)
def test_every_rule_serves_every_game_and_player(tmp_path, game, who, rule):
    pf.write_records(game, (pf.Record(random_line(game, seed, 6)[-1]) for seed in range(150)), tmp_path / "g.jsonl")
    book = pf.book_build(game, tmp_path / "g.jsonl", out=tmp_path / "b.book").book
    result = pf.match(game, pf.player(who, book=book, learn=rule, depth=1), "random", 2)
    assert result.forfeits == (0, 0) and rows(book, "SELECT count(*), min(rule) FROM games") == [(2, rule)]
    assert rows(book, "SELECT sum(games) FROM learned")[0][0] >= 2
    assert bool(check_graph(book)) == (rule == "buro")


def test_a_match_with_a_book_begins_at_the_start(tmp_path):
    book = built(tmp_path, "othello", ["f5 f4 e3"])
    pf.match("othello", f"random:book={book}", f"random:book={book}", 4, out=tmp_path / "match")
    (file,) = (tmp_path / "match").glob("games.*")
    assert [record.end.history[:3] for record in pf.read_records("othello", file)] == [["f5", "f4", "e3"]] * 4


def test_values_are_searched_for_even_in_the_book(tmp_path):
    who = pf.player("alphabeta:depth=2", book=built(tmp_path, "othello", ["f5"]))
    assert pf.analyse("othello", who).reason.startswith("book")
    assert len(pf.analyse("othello", who, all_moves=True).values) == 4


def test_learning_from_records_takes_each_game_once(tmp_path):
    book = built(tmp_path, "chess", BOOK * 4)
    games = games_file(tmp_path, "chess", [(LONG, -1), (LONG, -1), "e4 e5"], "new.pgn")
    assert pf.book_learn("chess", book, games, rule="lower", side="black").changes == 0
    report = pf.book_learn("chess", book, games, side="white")
    assert (report.games, report.left_out, shown(book, "chess")["e2e4"].weight) == (2, 1, 4)
    assert pf.book_learn("chess", book, games, side="white").games == 0
    assert pf.book_learn("chess", book, games, side="white", again=True).games == 2


def test_crafty_repeats_no_loss_to_stockfish_while_it_has_an_alternative(tmp_path):
    book = pf.book_build("chess", data("chess/gm2001.bin"), out=tmp_path / "b.book").book
    learner = Contestant(pf.player("alphabeta:depth=1"), book, "crafty")
    stockfish = Contestant(pf.player("uci", cmd=shlex.quote(engine("stockfish")), depth=4))
    curve = CachedMatches(position("chess").rules).curve(learner, stockfish, 12, 12, 0)
    assert curve["lost"] > 6 and curve["avoidable"] == 0
    assert rows(tmp_path / "b.book", "SELECT sum(banned) FROM learned")[0][0] > 6


def test_an_outside_engine_learns(tmp_path):
    who = pf.player("uci", cmd=shlex.quote(engine("stockfish")), depth=1, book=tmp_path / "new.book", learn="romi")
    assert pf.match("chess", who, "random", 1).wins == 1
    assert pf.analyse("chess", who).reason.startswith("book")


def test_an_engine_that_cannot_avoid_a_banned_move_forfeits_nothing(tmp_path):
    (script := tmp_path / "stubborn.py").write_text(
        "import sys\nfor line in sys.stdin:\n    print('=', 'f5' * ('genmove' in line), end='\\n\\n', flush=True)"
    )
    teach(book := built(tmp_path, "othello", ["f5"]), "mchess", "othello", "f5 d6 c3", -1, scores=[0])
    assert shown(book, "othello")["f5"].banned
    who = pf.player("gtp", cmd=shlex.join([sys.executable, str(script)]), book=book)
    assert pf.analyse("othello", who).move == "f5"


def test_uci_plays_from_the_book_and_learns(tmp_path):
    book = built(tmp_path, "chess", ["f3 e5 g4", "f3 e5 h4"])
    process = start("uci", "--player", f"alphabeta:book={book},learn=romi", stdin=subprocess.PIPE)
    print("uci", "position startpos", "go depth 1", sep="\n", file=process.stdin, flush=True)
    assert next(line for line in process.stdout if line.startswith("bestmove")).split()[1] == "f2f3"
    process.communicate("position startpos moves f2f3 e7e5 g2g4 d8h4\nucinewgame\nquit\n")
    assert shown(book, "chess", "f3 e5 g4")["d8h4"].share == 1
