"""A folder served by nginx and sshd on this machine, behind a link of a given speed."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import PROGRAMS


@dataclass
class Link:
    url: str
    ssh_config: Path  # knows the hosts "cluster", and "shared", whose connection stays open
    cache: Path
    servers: subprocess.Popen[str]

    def bytes_received(self) -> int:
        assert self.servers.stdin and self.servers.stdout
        print(file=self.servers.stdin, flush=True)
        return int(self.servers.stdout.readline())

    def start(self, *command: object) -> subprocess.Popen[str]:
        """Starts a program that finds the servers, with an empty cache."""
        shutil.rmtree(self.cache / "fluxscope", ignore_errors=True)
        settings = {
            "PATH": f"{self.ssh_config.parent / 'bin'}:{os.environ['PATH']}",
            "XDG_CACHE_HOME": str(self.cache),
            "XDG_CONFIG_HOME": str(self.cache),
            "no_proxy": "*",
        }
        words = [str(word) for word in command]
        return subprocess.Popen(words, env=os.environ | settings, stdout=subprocess.PIPE, text=True)

    def numbers(self, *command: object) -> list[float]:
        with self.start(*command) as process:
            text = process.communicate()[0]
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        return [float(word) for word in text.split()]


@contextmanager
def serve(folder: Path, megabits: float, round_trip_ms: float) -> Iterator[Link]:
    command = [str(word) for word in (PROGRAMS / "servers_benchmark", folder, megabits, round_trip_ms)]
    with (
        tempfile.TemporaryDirectory(dir=folder) as cache,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as servers,
    ):
        assert servers.stdout
        url, programs = servers.stdout.readline().split()
        yield Link(url, Path(programs).parent / "config", Path(cache), servers)
