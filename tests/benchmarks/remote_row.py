"""The first picture of a remote field at 100 Mbit/s and 50 ms, beside xarray reading that step from the same
server; then the share of the link that refining and prefetching use."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import xarray
from harness import FLUXSCOPE, HERE, PROGRAMS, Row, note, output, require
from link import Link, serve

MEGABITS = 100
VIEWER = PROGRAMS / "streaming_benchmark"


def first_picture(link: Link, source: str, variable: str) -> float:
    return statistics.median(link.numbers(VIEWER, source, variable, 0, "first")[0] for _ in range(3))


def link_row(link: Link, name: str, source: str, variable: str) -> Row:
    """From the first picture until the steps ahead are cached, beside the time that its bytes need."""
    with link.start(VIEWER, source, variable, 0, "refine") as viewer:
        assert viewer.stdout
        marks = []
        for _ in range(3):
            viewer.stdout.readline()
            marks.append((time.perf_counter(), link.bytes_received()))
        viewer.communicate()
    require(viewer.returncode == 0, f"{source} was not shown")
    (start, before), (refined, _), (end, after) = marks
    note(f"remote: {name} is refined {refined - start:.1f} s after its first picture")
    return Row(f"{name}_link", end - start, (after - before) * 8 / MEGABITS / 1e6, 0.85)


def our_sum(link: Link, source: str, variable: str) -> float:
    copy = link.cache / "step.nc"
    link.numbers(FLUXSCOPE, "extract", source, "--var", variable, "--time", 0, "-o", copy)
    with xarray.open_dataset(copy) as step:
        return float(np.nansum(step[variable].values, dtype="f8"))


def rows_of(link: Link, file: Path, store: str, variable: str, goal: float) -> list[Row]:
    """`goal` is for the ways that have coarse levels."""
    sources = {"ssh": f"ssh://cluster{file}", "packed": link.url + store, "http": link.url + file.name}
    expected = [our_sum(link, source, variable) for source in sources.values()]

    def peer(way: str, where: object) -> float:
        seconds, total = link.numbers(
            sys.executable, HERE / "xarray_peer.py", way, where, variable, link.ssh_config
        )
        require(np.allclose(expected, total, rtol=1e-12), f"xarray reads other values by {way}")
        return seconds

    over_sftp = peer("sftp", file)
    over_http = min(peer(way, sources["http"]) for way in ("netcdf", "h5netcdf"))
    ours = {way: first_picture(link, source, variable) for way, source in sources.items()}
    name = file.stem
    return [
        Row(f"{name}_ssh", ours["ssh"], over_sftp, goal),
        Row(f"{name}_ssh_logged_in", first_picture(link, f"ssh://shared{file}", variable), over_sftp, goal),
        Row(f"{name}_packed", ours["packed"], over_http, goal),
        Row(f"{name}_packed_xarray_too", ours["packed"], peer("zarr", sources["packed"]), goal),
        Row(f"{name}_slowest_of_these", max(ours["ssh"], ours["packed"]), 1, 1),
        Row(f"{name}_http", ours["http"], over_http, 1),
        *(link_row(link, f"{name}_{way}", source, variable) for way, source in sources.items()),
    ]


def rows(inputs: Path) -> list[Row]:
    found = []
    with tempfile.TemporaryDirectory(dir=inputs) as folder, serve(inputs, MEGABITS, 50) as link:
        for name, variable, goal in (("ocean", "doc", 10), ("surface", "flux", 1)):
            file, store = inputs / f"{name}.nc", Path(folder) / f"{name}.zarr"
            output(FLUXSCOPE, "pack", file, "--var", variable, "-o", store)
            found += rows_of(link, file, str(store.relative_to(inputs)), variable, goal)
    return found
