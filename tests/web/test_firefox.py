"""The app in Firefox, which Playwright drives only in a build of its own."""

import shutil
import socket
import subprocess

import pytest
from support import lacking
from web_support import PATIENCE, until


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox") or lacking("needs firefox")
    from marionette_driver.marionette import Marionette

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "marionette.port": port,
        "network.dns.disabled": "true",
        "network.captive-portal-service.enabled": "false",
    }
    (tmp_path / "user.js").write_text("".join(f'user_pref("{key}", {value});\n' for key, value in settings.items()))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            driver = Marionette("127.0.0.1", port=port)
            driver.raise_for_port(timeout=PATIENCE)
            driver.start_session()
            driver.timeout.implicit = PATIENCE
            yield driver
        finally:
            process.terminate()


def test_a_move_is_made_and_each_view_draws_itself(firefox, url):
    firefox.navigate(f"{url}#/play/checkers")
    for spot in ('.source[data-spot="11"]', '.target[data-spot="15"]'):
        box = firefox.find_element("css selector", f".board[aria-busy=false] {spot}").rect
        mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(int(box["x"] + box["width"] / 2), int(box["y"] + box["height"] / 2)).click().perform()
    assert firefox.find_element("css selector", ".moves .move").text == "11-15"
    for view, ready in (("analyse", ".line"), ("why", ".node"), ("train", "h1"), ("study", "h1")):
        firefox.navigate(f"{url}#/{view}/checkers")
        assert until(firefox.find_element("css selector", f"main > .{view} {ready}").is_displayed)
    assert firefox.find_element("css selector", "#toast").text == ""
