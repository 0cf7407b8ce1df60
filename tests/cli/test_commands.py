"""The commands' contract: JSON keys, exit codes, and what goes to which stream."""

import json
import shlex

import pytest
from command_support import (
    NIM,
    RACE,
    SHAPES,
    TIC_TAC_TOE,
    interrupt,
    objects,
    posix_only,
    run,
    run_fresh,
    started,
    wait_until,
)
from support import CONNECT_FOUR

import plyforge as pf
from plyforge.analysis.review import reviewing

NAMES = {"NIM": NIM, "RACE": RACE, "TTT": TIC_TAC_TOE, "SHAPES": SHAPES}
ANALYSIS = "position move value exact depth nodes seconds pv"
MATCH = "games wins draws losses score points_per_game elo elo_low elo_high distinct_games"
MATCH += " nodes_per_move seconds_per_move forfeits"
NOISY_BOT = """
import os

class Noisy:
    def choose(self, position):
        print("from Python")
        os.write(1, b"from C")
        return position.moves[0]
"""


def words(line):
    return [NAMES.get(word, word) for word in shlex.split(line)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "games.txt").write_text("take1 take1 take3 take2 take3\ntake1 take9\n")
    (tmp_path / "empty.py").write_text("")
    (tmp_path / "noise.py").write_bytes(bytes(range(256)))
    return tmp_path


@pytest.mark.parametrize(
    ("line", "keys"),
    [
        ("games", "game"),
        ("check NIM --seconds 0.05", "ok"),
        ("show NIM", "position turn moves over result"),
        ("perft NIM 3", "leaves seconds"),
        ("analyse NIM --player alphabeta:depth=3", ANALYSIS),
        ("analyse NIM --player random --all-moves", f"{ANALYSIS} values"),
        ("analyse NIM --file games.txt --player alphabeta:depth=3 --all-moves", f"{ANALYSIS} values"),
        ("train NIM --games 20 --out run", "model games seconds gain"),
        ("match NIM random mcts:nodes=5 --games 3", MATCH),
        ("match RACE random random --games 4 --sprt=-10,10", f"{MATCH} sprt"),
        ("tournament NIM random mcts:nodes=5 --games 2", "games ratings cross_table matches"),
        ("records NIM games.txt --out games.jsonl", "games plies skipped"),
        ("play NIM --player random", "position result history"),
        ("solve NIM --all-moves --out table", "value exact move plies positions seconds values"),
        ("tables checkers --pieces 2 --out tables", "positions bytes seconds"),
        (
            "study RACE --minutes 0.002 --out study",
            "options games seat_scores draws plies skill solved findings report",
        ),
        ("bench NIM", "perft search playouts signature"),
    ],
)
def test_json_keys_and_plain_text(line, keys):
    printed = objects(*words(line))
    assert printed and all(set(keys.split()) <= each.keys() for each in printed)
    plain = run(*words(line))
    assert plain.code == 0 and plain.out.strip() and not plain.out.startswith("{")


def test_values():
    assert objects(*words("show RACE --moves 1"))[0]["turn"] == "chance"
    (shown,) = objects(*words("show NIM --position left=3 --moves take3"))
    assert shown == {"position": "turn=1 left=0", "turn": 1, "moves": [], "over": True, "result": 1, "options": {}}
    (analysis,) = objects(*words("analyse NIM --player alphabeta:depth=12 --all-moves"))
    assert analysis["values"] == {"take1": -1, "take2": 1, "take3": -1} and analysis["exact"]
    (count,) = objects(*words("records NIM games.txt"))
    assert (count["games"], count["plies"]) == (1, 5)
    assert [(each["file"], each["game"], each["line"]) for each in count["skipped"]] == [("games.txt", 2, 2)]


def test_a_review_marks_the_moves_that_lose_a_won_game():
    findings = objects(*words("analyse NIM --file games.txt --player alphabeta:depth=12"))
    assert [each["mark"] for each in findings] == ["??", "", "", "??", ""]
    assert [each["worst"] for each in findings] == [True, False, False, True, False]


def test_a_review_clears_a_move_that_the_next_search_approves():
    root = pf.typed_tree("max(safe=min~5(0 0) sacrifice=min~-5(max~9(9) max~8(8)))")
    with pf.player("alphabeta:depth=1").start(root.rules) as seat:
        first, *_, last = (found[0] for found in reviewing(seat, seat.request, root.after("sacrifice")))
    assert (first.loss, last.loss, last.mark) == (10, 0, "")


def test_a_game_in_the_terminal():
    typed = "take7\nundo\nhint\ntake1\nundo\nTAKE2\n" + "take3\n" * 2
    ended = run(*words("play NIM --player alphabeta:depth=12 --out game.jsonl"), typed=typed + "take2\ntake1\n" * 2)
    assert all(part in ended.out for part in ("not a legal move", "no move of yours", "Try take2"))
    (record,) = pf.read_records(NIM, "game.jsonl")
    assert record.end.history[0] == "take2" and record.players[0] == "You"
    assert objects(*words("play NIM --side 1 --player random"), typed="resign\n")[0]["result"] == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("show chekers", "Did you mean checkers"),
        ("show nowhere.py", "Cannot read"),
        ("show empty.py", "holds no game"),
        ("show noise.py", "is not text"),
        ("show .", "Unknown game"),
        ("show SHAPES", "several games"),
        ("show NIM --position left=x", "Cannot read the Nim position"),
        ("show NIM --moves take4", "Legal: take1"),
        ("show NIM --position left=1 --moves take1,take1", "The game is over"),
        ("perft NIM -- -1", "from 0"),
        ("perft NIM many", "DEPTH"),
        ("analyse NIM --position left=0", "The game is over"),
        ("analyse RACE --moves 1", "Chance decides"),
        ("analyse NIM --file nowhere.txt", "nowhere.txt"),
        ("analyse NIM --file .", "Cannot read"),
        ("analyse NIM --file games.txt --moves take1", "Leave out --file"),
        ("analyse NIM --player alphabeta:eval=games.txt", "no Plyforge model"),
        ("analyse NIM --player alphabeta:eval=builtin", "evaluate"),
        ("train NIM", "--out"),
        ("train NIM --out run --minutes 0", "more than 0"),
        ("train NIM --out run --minutes nan", "more than 0"),
        ("train NIM --out run --games 0", "at least 1"),
        ("train NIM --out run --games 5 --minutes 1", "not both"),
        ("train NIM --out run --method magic", "Unknown method"),
        ("train NIM --out run --model magic", "Unknown model"),
        ("train NIM --out run --set rate", "KEY=VALUE"),
        ("train NIM --out run --set rate=fast", "must be a number"),
        ("train NIM --out run --method fit --from nowhere.txt", "Cannot read"),
        ("train NIM --out games.txt --games 5", "Cannot write"),
        ("match NIM random random --games 0", "at least 1"),
        ("match NIM random random --workers 0", "from 1"),
        ("match NIM random random --sprt 5", "two Elo differences"),
        ("match NIM random random --sprt 5,0", "the smaller first"),
        ("match NIM random random --openings empty.py", "No opening"),
        ("match NIM random random --out games.txt/match", "Cannot write"),
        ("tournament NIM random", "from 2"),
        ("export NIM . --out games.csv", "holds no match"),
        ("records NIM empty.py", "No game could be read"),
        ("records NIM games.txt --out games.txt", "also being read"),
        ("play NIM --side purple", "Unknown side"),
        ("play NIM --out games.txt", "exists already"),
        ("fly", "No such command"),
    ],
)
def test_bad_input_exits_2_with_one_message(line, cause, folder):
    before = set(folder.iterdir())
    code, out, err = run(*words(line))
    assert (code, out, err.count("Error: ")) == (2, "", 1) and cause in err
    assert set(folder.iterdir()) == before


def test_a_game_against_a_person_fills_the_rote_memory():
    play = words("play checkers --player alphabeta:depth=4,memory=my.rote")
    assert run(*play, typed="11-15\nresign\n").code == 0
    (memory,) = objects(*words("memory checkers my.rote"))
    assert (memory["records"], memory["deepest"]) == (1, 4)


def test_what_a_player_prints_goes_to_standard_error(folder):
    (folder / "bot.py").write_text(NOISY_BOT)
    ended = run_fresh(*words("match NIM python:path=bot.py:Noisy random --games 2 --json"))
    assert json.loads(ended.out)["games"] == 2
    assert "from Python" in ended.err and "from C" in ended.err


def test_help_imports_nothing_heavy():
    heavy = "import sys; sys.modules.update(dict.fromkeys(['numpy', 'llvmlite', 'matplotlib', 'fastapi', 'chess']))"
    ended = run_fresh("--help", prelude=heavy)
    assert ended.code == 0 and "tournament" in ended.out


@posix_only
@pytest.mark.parametrize(
    "line",
    [
        "perft GAME 30",
        "analyse GAME --player minimax:depth=30",
        "match GAME alphabeta:time=9999 mcts:time=9999 --openings none --workers 2",
    ],
)
def test_ctrl_c_ends_compiled_code(line, folder):
    """The process says when a search's clock has polled, which only compiled code does."""
    watch = (
        "import pathlib, threading, time; from plyforge.jit.limits import Limits; made = []; start = Limits.start; "
        "Limits.start = lambda self, *a: (made.append(self), start(self, *a))[1]; "
        "running = lambda: time.sleep(0.05) or any(each.nodes > 20_000 for each in made); "
        "threading.Thread(target=lambda: [*iter(running, True), pathlib.Path('running').touch()], daemon=True).start()"
    )
    with started(*(CONNECT_FOUR if word == "GAME" else word for word in line.split()), prelude=watch) as process:
        wait_until(process, (folder / "running").exists)
        assert interrupt(process) == (130, "", "\nStopped.\n")


def test_every_public_name_loads():
    assert all(getattr(pf, name) is not None for name in pf.__all__)
