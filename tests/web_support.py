"""Driving the web app, as a program and as a person."""

import threading
import time

from playwright.sync_api import expect

from plyforge.web.app import create_app
from plyforge.web.server import Server

RANDOM = {"kind": "random"}
LONG = {"kind": "alphabeta", "time": 60}
PATIENCE = 180  # seconds; the first search may have to be compiled


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def finished(client, path, body=None):
    """The last report of a job."""
    response = client.post(path, json=body or {})
    assert response.status_code == 200, response.text
    report = response.json()
    while not report["done"]:
        report = client.get(f"/api/jobs/{report['job']}").json()
    return report


def result(client, path, body=None):
    report = finished(client, path, body)
    assert report["error"] is None
    return report["result"]


def running(client, what):
    return client.get("/api/status").json()[what]


class Hosted:
    """A server that can be stopped, and started anew at the same address."""

    def __init__(self, games, runs):
        self.games = games
        self.runs = runs
        self.port = 0
        self.start()

    def start(self):
        self.app = create_app(self.games, self.runs)
        self.server = Server(self.app, self.port)
        self.port = self.server.port
        self.url = self.server.url
        self.thread = threading.Thread(target=self.server.run)
        self.thread.start()

    def stop(self):
        self.server.stop()
        self.thread.join()

    def restart(self):
        self.stop()
        self.start()


class Tab:
    def __init__(self, page):
        self.page = page

    def open(self, view, game):
        self.page.goto(f"/#/{view}/{game}")
        self.page.wait_for_selector(f"main > .{view}")
        return self

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def settle(self):
        self.page.wait_for_selector(".play:has(.board[aria-busy=false]) .status:is(.yours, .over)")

    def confirm(self):
        self.page.click("dialog button.primary")
        self.page.wait_for_selector("dialog", state="detached")

    def new_game(self, kind, **fields):
        self.press("New game")
        self.page.get_by_label("Opponent").select_option(kind)
        for label, value in fields.items():
            self.page.get_by_label(label).fill(value)
        self.confirm()

    def play(self, game, position=None):
        """Against random moves."""
        self.open("play", game).settle()
        if position:
            self.load(position)
        self.settle()
        return self

    def load(self, text):
        self.press("Load")
        self.page.fill("dialog textarea", text)
        self.confirm()

    def saved(self, folder):
        with self.page.expect_download() as download:
            self.press("Save")
        download.value.save_as(file := folder / download.value.suggested_filename)
        return file

    def load_file(self, file):
        self.press("Load")
        self.page.set_input_files("dialog input[type=file]", file)
        self.confirm()

    def resign(self):
        self.press("Resign")
        self.confirm()
        expect(self.status).to_contain_text("You resigned")

    @property
    def status(self):
        return self.page.locator(".status")

    def spot(self, name):
        return self.page.locator(f'.board[aria-busy=false] [data-spot="{name}"]')

    def click(self, *names):
        for name in names:
            self.spot(name).click()

    def drag(self, source, target):
        self.spot(source).drag_to(self.spot(target))

    def marked(self, kind):
        self.page.wait_for_selector(".board[aria-busy=false]")
        return set(self.page.locator(f".board .{kind}").evaluate_all("all => all.map(each => each.dataset.spot)"))

    def piece(self, name):
        return self.page.locator(f'.board [data-at="{name}"]')

    @property
    def moves(self):
        return self.page.locator(".moves .move").all_inner_texts()

    def expect_move(self, name):
        expect(self.page.locator(".moves").get_by_text(name, exact=True).first).to_be_visible()
