"""A UCI or GTP engine that misbehaves to order: fake_engine.py FAULT LOG.

The fault comes at the first search of the first process; LOG gets each process's id and all that it is told.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

fault, log = sys.argv[1], Path(sys.argv[2])
faulty = not log.exists()


def note(text):
    with log.open("a") as file:
        print(text, file=file)


def misbehave():
    if fault == "die":
        sys.exit("out of cheese")
    if fault == "hang":
        note(f"pid {subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)']).pid}")
        time.sleep(60)
    while fault == "flood":
        print("info depth 1 nodes 1 " + "x" * 5000)
    if fault == "garbage":
        sys.stdout.buffer.write(b"\xff\xfe\0\ninfo depth x score mate pv zz\n")


note(f"pid {os.getpid()}")
for line in sys.stdin:
    note(line.strip())
    word, answer = line.split()[0], None
    if fault == "mute":
        continue
    if word in ("go", "genmove") and faulty:
        misbehave()
    if word == "uci":
        answer = "id name Fake\noption name Book File type string default a\nuciok"
    elif word == "isready":
        answer = "readyok"
    elif word == "go" and faulty and fault == "idle":
        continue
    elif word == "go" and fault == "heedless":
        answer = "info depth 9 nodes 99999 score cp 31 pv e2e4 e7e5 a1a8"
    elif word == "go" or (word == "stop" and fault == "heedless"):
        answer = "bestmove e2e5" if faulty and fault in ("illegal", "garbage") else "bestmove e2e4"
    elif word == "genmove":
        answer = "= a1\n" if faulty and fault in ("illegal", "garbage") else "= F5\n"
    elif word in ("protocol_version", "boardsize", "clear_board", "play"):
        answer = "=\n"
    elif word in ("set_game", "time_settings", "grhino-setup_board"):
        answer = "? unknown command\n"
    elif word == "quit":
        break
    if answer:
        print(answer, flush=True)
