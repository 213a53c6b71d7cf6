"""Frames as the window asks for them, at 1280 x 720. These have no peer: a time limit stands in its place."""

from pathlib import Path

from harness import PROGRAMS, Row, note, output, require

CACHE_MB = 500


def rows(inputs: Path) -> list[Row]:
    program = PROGRAMS / "window_benchmark"
    dragging, playing, still = map(float, output(program, "demo").split())
    note(f"window: the demo plays at {1 / playing:.0f} frames/s; a still frame takes {1e3 * still:.0f} ms")
    first, frame, cached, resident = map(float, output(program, inputs / "ocean.nc", "doc", CACHE_MB).split())
    note(f"window: ocean.nc plays at {1 / frame:.0f} frames/s")
    note(f"window: that takes at most {cached / 1e6:.0f} MB cached and {resident / 1e6:.0f} MB resident")
    require(cached <= CACHE_MB * 1e6, "the cache went over its budget")
    return [Row("demo_drag_frame", dragging, 1 / 25, 1), Row("first_picture", first, 1, 1)]
