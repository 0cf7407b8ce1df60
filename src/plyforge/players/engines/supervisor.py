"""A small program that stands between us and an engine, so that no engine outlives us.

The first line of its input is the engine's command, as JSON; the rest goes on to the engine, whose output is
ours directly. The system closes that input however we end, and the supervisor then ends the engine.
"""

import contextlib
import ctypes
import json
import os
import queue
import signal
import subprocess
import sys
import threading
from typing import IO

SECONDS_TO_QUIT = 0.5

# From the Windows API: JOBOBJECT_EXTENDED_LIMIT_INFORMATION, seen as 32-bit words on a 64-bit system.
EXTENDED_LIMITS = 9
EXTENDED_LIMITS_WORDS = 36
LIMIT_FLAGS_WORD = 4
KILL_ON_JOB_CLOSE = 0x2000


def join_a_job() -> None:
    """Windows has no process groups to kill. It does end all of a job's processes when the job's maker ends."""
    if sys.platform == "win32":
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        kernel.GetCurrentProcess.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        limits = (ctypes.c_uint32 * EXTENDED_LIMITS_WORDS)()
        limits[LIMIT_FLAGS_WORD] = KILL_ON_JOB_CLOSE
        kernel.SetInformationJobObject(job, EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(kernel.GetCurrentProcess()))


def end(engine: subprocess.Popen[bytes]) -> None:
    """With its children, since an engine is often started by a script."""
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            engine.kill()  # this program then ends, and the job with it
        else:
            os.killpg(engine.pid, signal.SIGKILL)


def listen(lines: queue.SimpleQueue[bytes], engine: subprocess.Popen[bytes]) -> None:
    """Never waits for the engine, which may have stopped reading."""
    for line in sys.stdin.buffer:
        lines.put(line)
    lines.put(b"")
    with contextlib.suppress(subprocess.TimeoutExpired):
        engine.wait(SECONDS_TO_QUIT)
    end(engine)


def forward(lines: queue.SimpleQueue[bytes], pipe: IO[bytes]) -> None:
    with contextlib.suppress(OSError), pipe:
        while line := lines.get():
            pipe.write(line)
            pipe.flush()


def main() -> int:
    join_a_job()
    try:
        command = json.loads(sys.stdin.buffer.readline())
        engine = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
    except (OSError, ValueError) as error:
        print(error, file=sys.stderr, flush=True)
        return 127
    signal.signal(signal.SIGTERM, lambda *_: end(engine))
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=listen, args=(lines, engine), daemon=True).start()
    threading.Thread(target=forward, args=(lines, engine.stdin), daemon=True).start()
    status = engine.wait()
    end(engine)
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    os._exit(main())  # an orderly exit would wait for the thread that is reading
