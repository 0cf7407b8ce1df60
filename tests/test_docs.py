"""Every example in the README and the docs runs, with its budgets cut down, and every link leads somewhere.

A page's fences run in order, in one empty folder that holds `examples/`. One with `title="NAME"` is saved as that file.
"""

import contextlib
import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import urllib.request
from pathlib import Path
from unittest import mock

import pytest
from command_support import PATIENCE, run, started
from support import EXAMPLES, ROOT, engine, short_runs

import plyforge as pf

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
FOR_USERS = [page for page in PAGES if page.name != "compiler.md"]  # that one is about the internals
FENCE = re.compile(r'^```(\w*)(?: title="(.*)")?\n((?s:.*?))^```$', re.MULTILINE)
MOST = {"minutes": 0.004, "games": 10, "positions": 5, "time": 0.002}
BUDGET = re.compile(r"(--(?:minutes|games|positions) |\b(?:minutes|games|time)=)([\d.]+)")
RUN_BY_CI = ("pip", "make", ".ci/run")
DASK_PORT = "8786"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def shrunk(text):
    return BUDGET.sub(lambda found: f"{found[1]}{min(float(found[2]), MOST[found[1].strip('-= ')]):g}", text)


def command_lines(language, text):
    lines = text.replace("\\\n", " ").splitlines()
    return [line[2:] for line in lines if line.startswith("$ ")] if language == "console" else lines


class Reader:
    """Follows one page, as a user would."""

    def __init__(self, resources):
        self.resources, self.names = resources, {"__name__": "__main__"}
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.dask_port = str(spare.getsockname()[1])

    def follow(self, number, language, title, text):
        if title:
            Path(title).write_text(text, encoding="utf-8")
        elif language == "python":
            file = Path(f"example_{number}.py").resolve()  # the compiler reads a method's source
            file.write_text(text := shrunk(text), encoding="utf-8")
            exec(compile(text, file, "exec"), self.names)
        elif language in ("sh", "console"):
            for line in command_lines(language, text):
                if words := shlex.split(shrunk(line).replace(DASK_PORT, self.dask_port), comments=True):
                    self.type(words)
        elif language == "json":
            json.loads(text)
        else:
            assert language in ("", "text"), f"a fence of {language} needs a title, or a way to run"

    def type(self, words):
        for name in re.findall(r"cmd=([\w-]+)|^(gnubg):", "\n".join(words), re.MULTILINE):
            engine("".join(name))
        match words:
            case [program, *_] if program in RUN_BY_CI:
                pass
            case ["plyforge", "serve", *rest]:
                self.serve(rest)
            case ["plyforge", *rest]:
                ended = run(*rest)
                assert ended.code == 0 and ended.out, f"{shlex.join(words)}\n{ended.err}"
            case ["printf", typed, "|", "plyforge", *rest]:
                assert self.python("-m", "plyforge", *rest, input=typed.replace("\\n", "\n"))
            case ["python", script, *_]:  # a benchmark takes hours, or programs that CI lacks
                usage = self.python(ROOT / script, "--help")
                assert all(word in usage for word in words if word.startswith("--"))
            case ["dask", role, *rest]:
                self.start_dask(role, [word for word in rest if word != "&"])
            case _:
                pytest.fail(f"there is no way to run {shlex.join(words)}")

    def python(self, *words, **options):
        return subprocess.check_output([sys.executable, *words], text=True, timeout=PATIENCE, **options)

    def serve(self, games):
        with started("serve", *games, "--port", 0, "--no-browser", "--json") as server:
            address = json.loads(server.stdout.readline())["url"]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(f"{address}api/about", timeout=PATIENCE) as answer:
                assert len(json.load(answer)["games"]) == 5 + len(games)

    def start_dask(self, role, words):
        """On loopback alone, whatever the page says."""
        assert role == "scheduler" or words[0] == f"tcp://127.0.0.1:{self.dask_port}"
        own = ["--port", self.dask_port] if role == "scheduler" else ["--no-nanny", "--nworkers", "1"]
        quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        process = subprocess.Popen([sys.executable, "-m", "dask", role, *words, *own, *quiet])
        self.resources.callback(process.wait)
        self.resources.callback(process.kill)


@each_page
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)  # for cmd=plyforge
    with (
        contextlib.ExitStack() as resources,
        short_runs(),
        mock.patch("plyforge.parallel.cluster.CONNECT_SECONDS", 120),
    ):
        resources.callback(forget_modules_in, tmp_path)
        reader = Reader(resources)
        for number, fence in enumerate(FENCE.findall(page.read_text(encoding="utf-8"))):
            reader.follow(number, *fence)


def forget_modules_in(folder):
    for name in [name for name in sys.modules if (folder / name.partition(".")[0]).with_suffix(".py").exists()]:
        del sys.modules[name]
    for name in [name for name in sys.modules if name.partition(".")[0] == "examples"]:
        del sys.modules[name]


@pytest.mark.parametrize("page", [*FOR_USERS, *sorted(EXAMPLES.glob("*.*"))], ids=os.path.basename)
def test_examples_use_only_the_public_api(page):
    text = page.read_text(encoding="utf-8")
    assert not re.findall(r"(?:from|import) plyforge\.\w+", text)
    imported = ", ".join(re.findall(r"from plyforge import ([\w, ]+)", text))
    assert {*re.findall(r"\w+", imported), *re.findall(r"\bpf\.(\w+)", text)} <= set(pf.__all__)


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    def is_dead(link):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        return not target.exists() or (anchor and anchor not in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page))
    scripts = re.findall(r"`(?:python )?((?:benchmarks|recipes|examples|tests|src)/[\w/.]+)", prose(page))
    assert [*filter(is_dead, links), *(name for name in scripts if not (ROOT / name).exists())] == []
