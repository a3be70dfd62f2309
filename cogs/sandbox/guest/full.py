"""The first process inside bubblewrap. It starts the code, holds it to its limits and reports what it made."""

import ctypes
import os
import platform
import resource
import signal
import struct
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from .wire import MOST_PRINTED, SCRATCH, WORK, finish, finish_with_changes, lay_out, receive

_MOST_ENTRIES = 10_000  # an empty file takes none of a tmpfs's size, and still takes memory
_PR_SET_DUMPABLE, _PR_SET_SECCOMP, _FILTER = 4, 22, 2
_ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
# Calls that hold memory which no limit counts, reach the account's keyring, or expose much of the kernel.
_DENIED = {
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "ptrace": (101, 117),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
    "io_uring_setup": (425, 425),
}


def main() -> None:
    # The kernel gives a namespace's first process no signal from inside that it has no handler for,
    # and ends every other process when it ends.
    if os.getpid() != 1:
        sys.exit("the program that started it made no sandbox")
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Path("/proc/self/oom_score_adj").write_text("1000")
    _harden()
    job, files = receive()
    lay_out(files, Path(WORK))
    script = Path("/tmp/main.sh" if job["language"] == "shell" else "/tmp/main.py")
    script.write_text(job["code"], encoding="utf-8")
    with Path("/tmp/printed").open("w+b") as output:
        code = subprocess.Popen(
            ["bash" if job["language"] == "shell" else "python3", script],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=WORK,
            start_new_session=True,
            preexec_fn=lambda: _limit(job),
        )
        ending = _watch(code, job, output.fileno())
        with suppress(ProcessLookupError):
            os.killpg(code.pid, signal.SIGKILL)
        printed = os.pread(output.fileno(), MOST_PRINTED, 0).decode(errors="replace")
    if ending == "done":
        finish_with_changes(printed, files, Path(WORK), job["room"])
    finish("memory" if printed.rstrip().endswith("\nMemoryError") else ending, printed)


def _harden() -> None:
    """Closes this process's memory and pipes to the code, and denies both of them the calls above."""
    column = list(_ARCHITECTURES).index(platform.machine())
    load, equals, at_least, give = 0x20, 0x15, 0x35, 0x06
    deny, allow = (give, 0, 0, 0x50000 | 1), (give, 0, 0, 0x7FFF0000)  # 1 is EPERM
    steps = [(load, 0, 0, 4), (equals, 1, 0, _ARCHITECTURES[platform.machine()]), deny]
    steps += [(load, 0, 0, 0), (at_least, 0, 1, 0x40000000), deny]  # x32 numbers the calls anew from there
    steps += [step for numbers in _DENIED.values() for step in ((equals, 0, 1, numbers[column]), deny)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in [*steps, allow]))
    program = struct.pack("HP", len(steps) + 1, ctypes.addressof(code))
    prctl, word = ctypes.CDLL(None).prctl, ctypes.c_ulong
    if prctl(_PR_SET_DUMPABLE, word(0)) or prctl(_PR_SET_SECCOMP, word(_FILTER), program):
        sys.exit("the kernel refused the seccomp filter")


def _limit(job: dict[str, Any]) -> None:
    limits = {
        resource.RLIMIT_AS: job["memory"],
        resource.RLIMIT_NPROC: job["processes"] + 1,  # this one counts
        resource.RLIMIT_NOFILE: 128,
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_MSGQUEUE: 0,
    }
    for kind, most in limits.items():
        resource.setrlimit(kind, (most, most))
    os.nice(10)


def _watch(code: "subprocess.Popen[bytes]", job: dict[str, Any], output: int) -> str:
    """Returns how the run ended, as soon as the code stops or passes a limit."""
    deadline = time.monotonic() + job["seconds"]
    while True:
        with suppress(subprocess.TimeoutExpired):
            code.wait(0.02)
        if limit := _passed(job, deadline, output):
            return limit
        if code.returncode is not None:
            return "failed" if code.returncode else "done"


def _passed(job: dict[str, Any], deadline: float, output: int) -> str:
    """The limit that the run has passed, if any. The kernel's limit on memory is for each process, not their sum."""
    pages = 0
    for process in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        with suppress(OSError):
            pages += int(Path("/proc", process, "statm").read_text().split()[1]) * (process != "1")
    disks = [os.statvfs(folder) for folder in (WORK, *SCRATCH)]
    passed = {
        "output": os.fstat(output).st_size > MOST_PRINTED,
        "memory": pages * resource.getpagesize() > job["memory"],
        "files": any(disk.f_files - disk.f_ffree > _MOST_ENTRIES or not disk.f_bavail for disk in disks),
        "time": time.monotonic() > deadline,
    }
    return next((limit for limit in passed if passed[limit]), "")


if __name__ == "__main__":
    main()
