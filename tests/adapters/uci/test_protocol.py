"""The engine as a real process, with python-chess as the client or line by line."""

import json
import os
import queue
import subprocess
import sys
import threading

import chess
import chess.engine
import pytest
from support import position

import plyforge as pf
from plyforge.players.player import player

COMMAND = [sys.executable, "-m", "plyforge", "uci"]
MATE_IN_TWO = "7k/8/5K2/8/8/8/8/R7 w - - 0 1"
WAIT = 120


class Talk:
    def __init__(self, *arguments, **settings):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([*COMMAND, *arguments], stdin=pipe, stdout=pipe, text=True, **settings)
        self.lines = queue.Queue()
        threading.Thread(target=lambda: [self.lines.put(line.strip()) for line in self.process.stdout]).start()

    def ask(self, commands, until):
        self.process.stdin.write(commands.replace("; ", "\n") + "\n")
        self.process.stdin.flush()
        heard = [self.lines.get(timeout=WAIT)]
        while until not in heard[-1]:
            heard.append(self.lines.get(timeout=WAIT))
        return heard

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


@pytest.fixture(scope="module")
def talk():
    with Talk("--player", "alphabeta") as talk:
        talk.ask("uci; isready", "readyok")
        yield talk


@pytest.fixture(scope="module")
def client():
    with chess.engine.SimpleEngine.popen_uci(COMMAND, timeout=WAIT) as engine:
        engine.ping()
        yield engine


def answers(lines):
    return [line for line in lines if line.startswith("bestmove")]


def test_a_game_on_the_clock_with_pondering(client):
    board = chess.Board()
    limit = chess.engine.Limit(white_clock=0.6, black_clock=0.6, white_inc=0.01, black_inc=0.01, remaining_moves=40)
    for turn in range(16):
        # The client keeps the board that it is given, and would take our later moves on it for a ponder hit.
        played = client.play(board.copy(), limit, ponder=True, game="pondered")
        board.push(played.move)
        if board.is_game_over():
            break
        hit = turn % 2 and played.ponder
        board.push(played.ponder if hit else next(iter(board.legal_moves)))
        if board.is_game_over():
            break
    client.ping()  # which ends the pondering
    assert board.is_valid() and board.ply() > 4


def test_multipv_searchmoves_hash_and_threads(client):
    board, limit = chess.Board(), chess.engine.Limit(depth=4)
    lines = client.analyse(board, limit, multipv=3, options={"Hash": 2})
    scores = [line["score"].relative.score() for line in lines]
    assert len({line["pv"][0] for line in lines}) == 3 and scores == sorted(scores, reverse=True)
    assert all(line["depth"] == 4 and line["nodes"] > 0 for line in lines)
    rim = [chess.Move.from_uci("g1h3"), chess.Move.from_uci("a2a4")]
    assert client.play(board, limit, root_moves=rim, options={"Threads": 2}).move in rim


def test_scores_are_the_movers_in_centipawns_or_moves(client):
    def score(fen, **limit):
        return client.analyse(chess.Board(fen), chess.engine.Limit(**limit))["score"].relative

    assert score("4k3/pppp4/8/8/8/8/PPPP4/QK6 b - - 0 1", depth=3).score() < -500
    assert score(MATE_IN_TWO, mate=2).mate() == 2
    assert score("7k/8/6K1/8/8/8/8/R7 b - - 0 1", depth=8).mate() == -1


@pytest.mark.parametrize("go, release", [("infinite", "stop"), ("ponder", "stop"), ("ponder wtime 9000", "ponderhit")])
def test_a_solved_position_gets_no_bestmove_until_it_is_released(talk, go, release):
    heard = talk.ask(f"ucinewgame; position fen {MATE_IN_TWO}; go {go}", "score mate 2")
    heard += talk.ask("", "score mate 2") + talk.ask("isready", "readyok")  # the last report, after the search
    assert not answers(heard)
    assert talk.ask(release, "bestmove")[-1].split()[1] in ("f6g6", "f6f7")


def test_isready_is_answered_while_searching_and_stop_is_ignored_while_idle(talk):
    assert not answers(talk.ask("position startpos; go depth 100; isready", "readyok"))
    talk.ask("stop", "bestmove")
    assert talk.ask("stop; ponderhit; isready", "readyok") == ["readyok"]
    assert "depth 3" in talk.ask("go depth 3", "bestmove")[-2]


def test_mate_distance_survives_the_table(talk):
    assert "mate 2" in talk.ask(f"ucinewgame; position fen {MATE_IN_TWO}; go depth 6", "bestmove")[-2]
    assert "mate 1" in talk.ask(f"position fen {MATE_IN_TWO} moves f6g6 h8g8; go depth 6", "bestmove")[-2]


@pytest.mark.parametrize(
    "text, moves",
    [
        ("startpos moves" + " g1f3 g8f6 f3g1 f6g8" * 2, chess.Board().legal_moves),
        ("fen 7k/8/8/8/8/8/8/K7 w - - 0 1", ["a1a2", "a1b1", "a1b2"]),
        ("fen 7k/8/8/8/8/8/7r/K7 w - - 120 90", ["a1b1"]),
        ("fen R6k/8/6K1/8/8/8/8/8 b - - 0 1", ["(none)"]),
        ("startpos moves e2e5", ["(none)"]),
        ("fen nonsense", ["(none)"]),
    ],
)
def test_go_is_always_answered(talk, text, moves):
    assert talk.ask(f"position {text}; go wtime -5 btime 0", "bestmove")[-1].split()[1] in map(str, moves)


def test_bad_commands_are_explained_and_survived(talk):
    heard = talk.ask("xyzzy; setoption name Nope value 1; setoption name Hash value big; joho isready", "readyok")
    assert [line.split()[:2] for line in heard[:-1]] == [["info", "string"]] * 3
    assert (
        answers(talk.ask("position startpos; go depth x nodes 50 searchmoves zz e2e4", "bestmove"))[0][9:13] == "e2e4"
    )


def test_with_an_empty_cache_all_compiling_comes_between_uciok_and_readyok(tmp_path):
    def compiled():
        return {path for path in tmp_path.rglob("*") if path.is_file()}

    with Talk("--player", "minimax", env=os.environ | {"PLYFORGE_CACHE": str(tmp_path)}) as talk:
        talk.ask("uci", "uciok")
        assert not compiled()
        talk.ask("isready", "readyok")
        ready = compiled()
        talk.ask("ucinewgame; position startpos moves e2e4; go wtime 500 btime 500", "bestmove")
        assert compiled() == ready != set()


@pytest.mark.parametrize("first_rank", [0, 1])
def test_xiangqi_through_our_own_client_with_either_ranks(first_rank):
    start = position("xiangqi", moves="h2h9")
    ours = player(f"uci:cmd={subprocess.list2cmdline(COMMAND)} xiangqi --player alphabeta,depth=2,timeout={WAIT}")
    with player(ours, **{"option.First Rank": first_rank}).start(start.rules) as seat:
        assert (seat.agent.first_rank, seat.think(start).move) == (first_rank, "i9h9")


def run(text, *arguments):
    return subprocess.run([*COMMAND, *arguments], input=text, capture_output=True, text=True, timeout=WAIT)


def test_a_pipe_gets_its_answer_and_a_players_prints_stay_out_of_it(tmp_path):
    (tmp_path / "bot.py").write_text("class Bot:\n def choose(self, p):\n  print('hello')\n  return 'h2h4'")
    (tmp_path / "bot.toml").write_text(f"kind = 'python'\npath = {json.dumps('bot.py')}")
    done = run("go infinite\nisready\n", "--player", str(tmp_path / "bot.toml"))
    assert (done.returncode, done.stderr) == (0, "hello\n")
    assert answers(done.stdout.splitlines()) == ["bestmove h2h4"] and done.stdout.count("readyok") == 1


def test_a_player_may_load_scipy_and_read_standard_input_while_commands_are_awaited(tmp_path):
    """On Windows either would wait for the thread that reads commands. Elsewhere the read would steal them."""
    (tmp_path / "bot.py").write_text(
        "import sys\n"
        "class Bot:\n"
        "    def choose(self, position):\n"
        "        import scipy.linalg\n"
        "        return sys.stdin.read() or 'h2h4'\n"
    )
    with Talk("--player", f"python:path={tmp_path / 'bot.py'}") as talk:
        assert talk.ask("go depth 1", "bestmove")[-1] == "bestmove h2h4"


@pytest.mark.parametrize("arguments", [["othello"], ["--player", "nobody"], ["--player", "alphabeta:eval=nothing"]])
def test_bad_arguments_exit_with_one_message(arguments):
    done = run("", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_lichess_bots_default_options_are_taken_and_a_book_move_has_a_score(tmp_path):
    pf.write_records("chess", [pf.Record(pf.position("chess", moves="d4"))], tmp_path / "games.pgn")
    book = pf.book_build("chess", tmp_path / "games.pgn", out=tmp_path / "my.book").book
    command = [sys.executable, "-m", "plyforge", "uci", "--player", f"best:book={book}"]
    with chess.engine.SimpleEngine.popen_uci(command, timeout=120) as engine:
        engine.configure(
            {"Move Overhead": 100, "Threads": 1, "Hash": 16, "SyzygyPath": "./syzygy/", "UCI_ShowWDL": True}
        )
        played = engine.play(
            chess.Board(), chess.engine.Limit(white_clock=60, black_clock=60), info=chess.engine.INFO_ALL
        )
    assert played.move.uci() == "d2d4" and 0 < abs(played.info["score"].white().score()) < 150
