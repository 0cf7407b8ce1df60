"""A real Dask scheduler and worker processes that listen on this machine's loopback address only."""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import distributed

LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
PATIENCE = 120  # seconds


@dataclass
class Cluster:
    address: str
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]


@contextlib.contextmanager
def loopback_cluster(workers=2):
    """Its processes run in a folder of their own, so they see none of the caller's files by a relative path."""
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as running:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *LOCAL]
            process = running.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            running.callback(process.kill)
            return process

        file = Path(folder, "scheduler.json")
        deadline = time.monotonic() + PATIENCE
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", file)
        address = None
        while not address:
            if scheduler.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("the scheduler did not start")
            time.sleep(0.05)
            with contextlib.suppress(FileNotFoundError, ValueError):
                address = json.loads(file.read_text())["address"]
        options = "--nthreads", "1", "--no-nanny", "--local-directory", folder
        processes = [start("worker", address, *options) for _ in range(workers)]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=PATIENCE)
        yield Cluster(address, scheduler, processes)
