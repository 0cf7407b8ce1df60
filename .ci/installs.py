"""Install the last commit from a wheel and from a git URL, and run the main job outside the checkout.

Each goes into a new virtual environment, so a file or dependency that the package leaves out is missed here.
The package is read-only while the job runs.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = "src/plyforge"


def run(*command, folder, typed=""):
    print("+", *command, flush=True)
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    words = [str(word) for word in command]
    return subprocess.run(words, cwd=folder, env=variables, input=typed, stdout=subprocess.PIPE, text=True, check=True)


def install(source, clone, folder):
    """Gives the folders of the new environment's programs, and of the package."""
    venv.create(folder / "venv")
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    pip = sys.executable, "-m", "pip", "--python", folder / "venv", "--disable-pip-version-check"
    run(*pip, "install", "--quiet", "-c", clone / "constraints.txt", source, folder=folder)
    where = run(programs / "python", "-c", "import plyforge; print(plyforge.__path__[0])", folder=folder).stdout
    tracked = run("git", "ls-files", folder=clone / PACKAGE).stdout.splitlines()
    if missing := [name for name in tracked if not (Path(where.strip()) / name).exists()]:
        sys.exit(f"The package leaves out {', '.join(missing)}. Add them to package-data in pyproject.toml.")
    return programs, Path(where.strip())


def stamps(package):
    return {path: path.stat().st_mtime_ns for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc"}


@contextlib.contextmanager
def read_only(package):
    """Permissions do not stop root, so it is also seen that nothing was written."""
    before, modes = stamps(package), {path: path.stat().st_mode for path in (package, *package.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)
    assert stamps(package) == before, "the installed package was written to"


def main_job(programs, clone, folder):
    def plyforge(arguments, typed=""):
        output = run(programs / "plyforge", *arguments.split(), "--json", folder=folder, typed=typed).stdout
        return [json.loads(line) for line in output.splitlines()]

    shutil.copy(clone / "examples" / "connect_four.py", folder)
    trained = "alphabeta:depth=4,eval=checkers-run"
    for game, out in (("checkers", "checkers-run"), ("connect_four.py", "c4-run")):
        assert (folder / plyforge(f"train {game} --games 100 --out {out}")[0]["model"]).exists()
    assert plyforge(f"match checkers {trained} best:nodes=100 --games 2 --out match")[0]["games"] == 2
    assert len(plyforge(f"analyse checkers --file match/games.pdn --player {trained}")) > 2
    assert len(plyforge(f"play checkers --player {trained}", typed="11-15\nquit\n")[0]["history"]) == 2


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        clone = scratch / "clone"
        run("git", "clone", "--quiet", ROOT, clone, folder=scratch)
        run(sys.executable, "-m", "build", "--outdir", scratch, clone, folder=scratch)
        for label, source in (("wheel", next(scratch.glob("*.whl"))), ("git", f"git+{clone.as_uri()}")):
            (folder := scratch / label).mkdir()
            programs, package = install(source, clone, folder)
            with read_only(package):
                main_job(programs, clone, folder)
    print("The main job runs from a wheel and from a git URL.")


if __name__ == "__main__":
    main()
