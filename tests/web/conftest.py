import shutil

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright
from support import CONNECT_FOUR, KALAH, PIG, lacking
from web_support import PATIENCE, Hosted, Tab, running, until

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--process-per-site"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
# Each game's opponent is the quickest one, unless a test chooses another.
RANDOM_OPPONENTS = """
for (const game of ["checkers", "othello", "chess", "xiangqi", "backgammon", "ConnectFour", "Pig", "Kalah"])
  if (location.protocol === "http:" && location.pathname === "/")
    localStorage[`plyforge-1:setup,${game}`] ??= JSON.stringify({ player: { kind: "random" }, side: 0 });
"""


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return tmp_path_factory.mktemp("web") / "runs"


@pytest.fixture(scope="module")
def games():
    return [CONNECT_FOUR, PIG, KALAH]


@pytest.fixture(scope="module")
def hosted(games, runs):
    hosted = Hosted(games, runs)
    yield hosted
    hosted.stop()


@pytest.fixture
def app(hosted):
    return hosted.app


@pytest.fixture
def url(hosted):
    return hosted.url


@pytest.fixture
def client(hosted, url):
    with httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False) as client:
        yield client
        hosted.app.state.site.tables.close()
        until(lambda: not running(client, "searches"))


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or lacking("needs chromium")
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def console():
    """A test that provokes an error takes it out of this list."""
    return []


@pytest.fixture
def window(browser, url, client, console):
    """Whatever a test does, no page may log an error or ask another origin for anything."""
    window = browser.new_context(base_url=url, reduced_motion="reduce")
    asked = []
    window.set_default_timeout(1000 * PATIENCE)
    window.add_init_script(RANDOM_OPPONENTS)
    window.on("console", lambda message: console.append(message.text) if message.type == "error" else None)
    window.on("weberror", lambda error: console.append(str(error.error)))
    window.on("request", lambda request: asked.append(request.url))
    yield window
    window.close()
    assert console == []
    assert asked
    assert [address for address in asked if not address.removeprefix("blob:").startswith(url)] == []


@pytest.fixture
def tab(window):
    return Tab(window.new_page())
