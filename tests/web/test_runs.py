"""A run's state is read from its checkpoint and its lock."""

import json
import re
import shutil

import filelock
import pytest
from playwright.sync_api import expect
from support import CONNECT_FOUR, random_line
from web_support import until

import plyforge as pf


def listed(client):
    return {run["name"]: run for run in client.get("/api/runs").json()}


@pytest.fixture(scope="module")
def fitted(runs):
    """Its file is not the folder's first."""
    runs.mkdir(exist_ok=True)
    for name, seeds in (("a.jsonl", range(30)), ("b.jsonl", range(30, 60))):
        ends = [random_line(CONNECT_FOUR, seed)[-1] for seed in seeds]
        pf.write_records(CONNECT_FOUR, [pf.Record(end, end.result) for end in ends], runs / name)
    return pf.train(CONNECT_FOUR, runs / "sweep" / "lr=0.01", method="fit", records=runs / "b.jsonl", games=20).folder


def test_a_stopped_run_is_resumed_after_a_restart(tab, hosted, client, console):
    page = tab.open("train", "ConnectFour").page
    page.get_by_label("Name").fill("long")
    page.get_by_label("Minutes").fill("10")
    page.get_by_role("button", name="Start learning").dblclick()
    expect(page.locator(".live")).to_contain_text(re.compile(r"\d games"))
    expect(page.locator("form .problem")).to_be_hidden()
    hosted.restart()
    expect(page.locator(".live .badge")).to_have_text("stopped")
    run = listed(client)["long"]
    assert run["games"] > 0 and run["seconds"] > 0
    tab.press("Resume")
    expect(page.get_by_label("Minutes in all")).to_have_value("10")
    tab.confirm()
    expect(page.locator(".live .badge")).to_have_text("learning")
    tab.press("Stop")
    expect(page.locator(".live .badge")).to_have_text("stopped")
    assert all("Failed to load resource" in line for line in console)
    console.clear()


def test_a_run_that_another_program_holds_is_learning(client, fitted):
    with filelock.FileLock(fitted / ".lock"):
        assert listed(client)["sweep/lr=0.01"]["state"] == "learning"
        assert client.post("/api/runs/sweep/lr=0.01/resume", json={"minutes": 1}).status_code == 429
    assert listed(client)["sweep/lr=0.01"]["state"] == "finished"


def test_only_the_checkpoint_counts_and_damage_is_named(client, fitted, runs):
    copy = shutil.copytree(fitted, runs / "killed")
    with (copy / "metrics.jsonl").open("a") as metrics:
        metrics.write(json.dumps({"games": 999, "seconds": 99}) + "\n")
    assert listed(client)["killed"]["games"] == 20
    for damaged in ("metrics.jsonl", "recipe.json", "checkpoint.safetensors"):
        (copy / damaged).write_text("{")
        assert f"killed/{damaged} is damaged" in listed(client)["killed"]["error"]


def test_a_run_from_records_goes_on_with_its_own_file(client, fitted):
    refused = client.post("/api/runs", json={"name": "none", "game": "ConnectFour", "method": "fit", "minutes": 1})
    assert "Put a file" in refused.json()["error"]
    assert (
        client.post("/api/runs/sweep/lr=0.01/resume", json={"minutes": 0.02, "records": "a.jsonl"}).status_code == 200
    )
    until(lambda: listed(client)["sweep/lr=0.01"]["state"] != "learning")
    assert listed(client)["sweep/lr=0.01"]["state"] == "finished"
