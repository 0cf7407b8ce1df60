"""Install the last commit as a user would, and run the main job outside the checkout.

This Python installs it from a wheel and from a git URL. Each other Python that is named installs the wheel, and also
runs the compiler's tests against it, with nothing compiled beforehand. The first of them also runs the main job with
the lowest version of each dependency that pyproject.toml allows.

Each install has a new virtual environment, so a file or dependency that the package leaves out is missed here.
The package is read-only while the job runs.
"""

import argparse
import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
import traceback
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = "src/plyforge"
AT_ONCE = 2

TEST_PACKAGES = ["pytest", "hypothesis", "psutil", "nbclient", "nbformat", "ipykernel"]
COMPILER_TESTS = ["tests/jit"]
ORACLE_PACKAGES = ["pyffish", "rust-reversi", "open-spiel"]
ORACLE_FILES = ["games/othello", "games/xiangqi", "games/test_go_and_hex.py", "adapters/test_openspiel.py"]
ORACLE_TESTS = ["-m", "native_oracle", *(f"tests/{name}" for name in ORACLE_FILES)]
SERVE = """
import http.client, json, threading
from plyforge.web.app import create_app
from plyforge.web.server import Server

server = Server(create_app(), 0)
threading.Thread(target=server.run, daemon=True).start()
connection = http.client.HTTPConnection("127.0.0.1", server.port)
connection.request("POST", "/api/board", '{"game": "checkers"}', {"Content-Type": "application/json"})
assert "<svg" in json.load(connection.getresponse())["picture"]
"""


def run(*command, folder, typed="", variables=None):
    """The command's output. If it fails, the error holds all that it printed."""
    words = [str(word) for word in command]
    environment = os.environ | (variables or {})
    environment.pop("PYTHONPATH", None)
    done = subprocess.run(
        words, cwd=folder, env=environment, input=typed, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        raise RuntimeError(f"`{' '.join(words)}` ended with status {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def stamps(package):
    return {path: path.stat().st_mtime_ns for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc"}


@contextlib.contextmanager
def read_only(package):
    """Permissions do not stop root, so it is also seen that nothing was written."""
    before = stamps(package)
    modes = {path: path.stat().st_mode for path in (package, *package.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)
    assert stamps(package) == before, "the installed package was written to"


class Install:
    """A new virtual environment with Plyforge in it."""

    def __init__(self, python, requirements, clone, own_cache=False, pinned=True):
        self.clone = clone
        self.folder = Path(tempfile.mkdtemp(dir=clone.parent))
        self.variables = {"PLYFORGE_CACHE": str(self.folder / "cache")} if own_cache else {}
        environment = self.folder / "venv"
        self.programs = environment / ("Scripts" if os.name == "nt" else "bin")
        run(python, "-m", "venv", "--without-pip", environment, folder=self.folder)
        pip = sys.executable, "-m", "pip", "--python", environment, "--disable-pip-version-check"
        # Most of an install's time would go to byte-compiling modules that are never imported.
        constraints = ["-c", clone / "constraints.txt"] if pinned else []
        run(*pip, "install", "--no-compile", *constraints, *requirements, folder=self.folder)
        self.package = Path(self.run("python", "-c", "import plyforge; print(plyforge.__path__[0])").strip())
        tracked = run("git", "ls-files", folder=clone / PACKAGE).splitlines()
        if missing := [name for name in tracked if not (self.package / name).exists()]:
            raise RuntimeError(f"The package leaves out {', '.join(missing)}. Add them to package-data.")

    def run(self, program, *arguments, typed="", folder=None):
        return run(
            self.programs / program, *arguments, folder=folder or self.folder, typed=typed, variables=self.variables
        )

    def plyforge(self, arguments, typed=""):
        output = self.run("plyforge", *arguments.split(), "--json", typed=typed)
        return [json.loads(line) for line in output.splitlines()]

    def main_job(self):
        shutil.copy(self.clone / "examples" / "connect_four.py", self.folder)
        trained = "alphabeta:depth=4,eval=checkers-run"
        with read_only(self.package):
            self.plyforge("check connect_four.py")
            for game, out in (("checkers", "checkers-run"), ("connect_four.py", "c4-run")):
                assert (self.folder / self.plyforge(f"train {game} --games 100 --out {out}")[0]["model"]).exists()
            assert self.plyforge(f"match checkers {trained} best:nodes=100 --games 2 --out match")[0]["games"] == 2
            assert len(self.plyforge(f"analyse checkers --file match/games.pdn --player {trained}")) > 2
            assert len(self.plyforge(f"play checkers --player {trained}", typed="11-15\nquit\n")[0]["history"]) == 2

    def test(self, arguments):
        """pytest's last line. The tests are the checkout's, and the package is the installed one."""
        options = "-q", "-p", "no:cacheprovider", f"--basetemp={self.folder / 'tests'}"
        return self.run("python", "-m", "pytest", *options, *arguments, folder=ROOT).splitlines()[-1]


def on_this_python(source, clone):
    Install(sys.executable, [source], clone).main_job()
    return "the main job runs"


def on_another_python(python, wheel, clone, with_oracles):
    packages = TEST_PACKAGES + ORACLE_PACKAGES if with_oracles else TEST_PACKAGES
    install = Install(python, [wheel, *packages], clone, own_cache=True)
    install.main_job()
    report = f"the main job runs; the compiler's tests: {install.test(COMPILER_TESTS)}"
    if with_oracles:
        report += f"; the oracles' tests: {install.test(ORACLE_TESTS)}"
    return report


def on_lowest_versions(python, wheel, clone):
    declared = tomllib.loads((clone / "pyproject.toml").read_text())["project"]["dependencies"]
    install = Install(python, [wheel, *(each.replace(">=", "==") for each in declared)], clone, pinned=False)
    install.main_job()
    install.run("plyforge", "train", "--help")
    install.run("python", "-c", SERVE)
    return "the main job runs, and the web app answers"


def version_of(python):
    return run(python, "--version", folder=ROOT).strip()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("others", metavar="PYTHON", nargs="*", help="the full path of another Python")
    parser.add_argument("--oracles", metavar="PYTHON", help="the one of them that also runs the native_oracle tests")
    arguments = parser.parse_args()
    if arguments.oracles and arguments.oracles not in arguments.others:
        parser.error("--oracles must name one of the other Pythons")

    began = time.monotonic()
    failures = 0
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(AT_ONCE) as pool:
        scratch = Path(name)
        clone = scratch / "clone"
        run("git", "clone", "--quiet", ROOT, clone, folder=scratch)
        run(sys.executable, "-m", "build", "--outdir", scratch, clone, folder=scratch)
        wheel = next(scratch.glob("*.whl"))
        jobs = {}
        for python in arguments.others:  # these take longest, so they start first
            job = pool.submit(on_another_python, python, wheel, clone, python == arguments.oracles)
            jobs[job] = f"{version_of(python)}, from a wheel"
        for python in arguments.others[:1]:
            jobs[pool.submit(on_lowest_versions, python, wheel, clone)] = f"{version_of(python)}, lowest versions"
        for label, source in (("a wheel", wheel), ("a git URL", f"git+{clone.as_uri()}")):
            jobs[pool.submit(on_this_python, source, clone)] = f"{version_of(sys.executable)}, from {label}"
        for job in as_completed(jobs):
            print(f"[{time.monotonic() - began:3.0f} s] {jobs[job]}: ", end="")
            if error := job.exception():
                failures += 1
                print("FAILED", "".join(traceback.format_exception(error)), sep="\n", flush=True)
            else:
                print(job.result(), flush=True)
    if failures:
        sys.exit(f"{failures} of {len(jobs)} installs failed.")


if __name__ == "__main__":
    main()
