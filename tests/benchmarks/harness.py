"""What the rows of the benchmark share."""

import re
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
FLUXSCOPE = ROOT / "build/bin/fluxscope"
PROGRAMS = ROOT / "build/tests"
PEERS = ROOT / ".env/peers"


@dataclass
class Row:
    """Both are times in seconds, unless the row says otherwise."""

    name: str
    ours: float
    peer: float
    goal: float


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def require(holds: bool, fault: str) -> None:
    """A time counts only if the results agree."""
    if not holds:
        sys.exit(f"bench: {fault}")


def output(*command: object) -> str:
    return subprocess.run(
        [str(word) for word in command], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def best_of[T](runs: int, work: Callable[[], T]) -> tuple[float, T]:
    """The shortest time, and the last result."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def most_resident_mb(process: subprocess.Popen[str]) -> float:
    """The kernel's account of a child would count what this process held when it started it."""
    most = 0.0
    while process.poll() is None:
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            most = int(found[1]) * 1024 / 1e6
        time.sleep(0.02)
    return most
