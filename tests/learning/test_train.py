"""A run's folder: whatever stops a run or happens to its files, nothing is lost."""

import shutil
import subprocess
import sys

import pytest
import safetensors.numpy
from command_support import NIM, contents, disk_of, interrupt, posix_only, run_fresh, started, wait_until
from support import CONNECT_FOUR

import plyforge as pf
from plyforge.learning import curve, standing
from plyforge.learning import train as training

GAMES = 1500
CHECKPOINT = "checkpoint.safetensors"
MODEL = "model.safetensors"
HASTY = "from plyforge.learning import train; train.CHECKPOINT_SECONDS = 0"


def train(out, game=CONNECT_FOUR, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "GAIN_GAMES", 10)
        patch.setattr(curve, "GAMES", 4)
        patch.setattr(standing, "MOST_GAMES", 2)
        return pf.train(game, out, **{"games": GAMES, "workers": 1} | options)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    return train(tmp_path_factory.mktemp("run"))


@pytest.fixture
def folder(undisturbed, tmp_path):
    return shutil.copytree(undisturbed.folder, tmp_path / "run")


def test_a_finished_run_is_only_reported_again(undisturbed, folder):
    before = contents(folder)
    again = train(folder)
    assert (again.games, again.seconds, again.gain) == (GAMES, undisturbed.seconds, undisturbed.gain)
    assert contents(folder) == before
    assert {"recipe.json", "metrics.jsonl", "curve.png", "result.json", MODEL} <= {path.name for path in before}


def test_the_budget_may_be_raised(undisturbed, folder):
    longer = train(folder, games=GAMES + 50)
    assert longer.games == GAMES + 50 and longer.seconds > undisturbed.seconds
    assert longer.metrics[: len(undisturbed.metrics)] == undisturbed.metrics


def test_a_stopped_run_ends_with_the_same_weights(undisturbed, tmp_path):
    control = pf.Control()
    with pytest.raises(pf.StoppedError):
        train(tmp_path, control=control, progress=lambda share, _words: share > 0.5 and control.stop())
    assert train(tmp_path).model.read_bytes() == undisturbed.model.read_bytes()


def test_a_stop_is_heard_during_the_closing_match_and_costs_nothing(undisturbed, tmp_path):
    control = pf.Control()
    heard = []

    def listen(_share, words):
        heard.extend([words] * ("untrained" in words))
        if len(heard) == 3:
            control.stop()

    with pytest.raises(pf.StoppedError):
        train(tmp_path, control=control, progress=listen)
    assert len(heard) == 3
    assert train(tmp_path).gain.points == undisturbed.gain.points


@posix_only
def test_the_same_weights_come_after_a_kill_a_full_disk_and_ctrl_c(undisturbed, tmp_path):
    command = "train", CONNECT_FOUR, "--games", GAMES, "--workers", 1, "--out", tmp_path
    with started(*command, prelude=HASTY) as process:
        wait_until(process, (tmp_path / MODEL).exists)
        with pytest.raises(pf.PlyforgeError, match="Another process is using"):
            train(tmp_path)
    saved = (tmp_path / CHECKPOINT).read_bytes()

    ended = run_fresh(*command, prelude=f"{HASTY}; {disk_of(len(saved) // 2)}")
    assert ended.code == 2 and "Free some space" in ended.err
    assert (tmp_path / CHECKPOINT).read_bytes() == saved and not list(tmp_path.glob(".*.partial"))

    with started(*command, prelude=HASTY) as process:
        wait_until(process, lambda: (tmp_path / CHECKPOINT).read_bytes() != saved)
        ended = interrupt(process)
    assert ended.code == 130 and "The same command goes on" in ended.err
    assert train(tmp_path).model.read_bytes() == undisturbed.model.read_bytes()


def rewrite(name, change):
    return lambda folder: (folder / name).write_bytes(change((folder / name).read_bytes()))


def relabel(name, **changes):
    def harm(folder):
        with safetensors.safe_open(folder / name, "numpy") as file:
            metadata = file.metadata()
        safetensors.numpy.save_file(safetensors.numpy.load_file(folder / name), folder / name, metadata | changes)

    return harm


@pytest.mark.parametrize(
    ("harm", "options", "words"),
    [
        (None, {"seed": 1}, "its seed is 0, not 1"),
        (None, {"settings": {"trace": 0.125}}, "its trace"),
        (None, {"game": NIM}, "its game"),
        (rewrite(CHECKPOINT, lambda content: content[:-100]), {}, "damaged"),
        (rewrite(CHECKPOINT, lambda content: content[:-1] + bytes([content[-1] ^ 1])), {}, "checksum"),
        (rewrite(CHECKPOINT, lambda content: content.replace(b": 1500", b": 1400", 1)), {}, "checksum"),
        (rewrite(MODEL, lambda _: b""), {}, "damaged"),
        (relabel(CHECKPOINT, format="99"), {}, "newer Plyforge"),
        (relabel(MODEL, game="Other"), {}, "belongs to Other"),
        (relabel(CHECKPOINT, game_version="0"), {}, "version 0"),
        (lambda folder: (folder / CHECKPOINT).unlink(), {}, "is missing"),
        (lambda folder: (folder / "recipe.json").unlink(), {}, "cannot be resumed"),
    ],
)
def test_a_folder_that_does_not_fit_is_left_alone(harm, options, words, folder):
    if harm:
        harm(folder)
    before = contents(folder)
    with pytest.raises(pf.PlyforgeError, match=words):
        train(folder, games=2 * GAMES, **options)
    assert contents(folder) == before


def test_a_run_and_a_match_do_not_share_a_folder(folder):
    with pytest.raises(pf.PlyforgeError, match="its job"):
        pf.match(CONNECT_FOUR, "random", "random", 2, out=folder)


@pytest.mark.skipif(sys.platform != "linux", reason="it is glibc's heap that kept the searches' buffers")
def test_the_matches_that_measure_a_run_leave_no_memory_behind():
    script = f"""
import psutil, plyforge as pf
sizes = []
for _ in range(4):
    pf.match({CONNECT_FOUR!r}, "alphabeta:nodes=100", "alphabeta:nodes=100", 2, workers=2)
    with pf.player("alphabeta").start(pf.position({CONNECT_FOUR!r}).rules):
        sizes.append(psutil.Process().memory_info().rss >> 20)
print(max(sizes) - sizes[0])
"""
    growth = subprocess.check_output([sys.executable, "-c", script])
    assert int(growth) < 60  # megabytes
