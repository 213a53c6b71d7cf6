"""Frames as the window asks for them, at 1280 x 720. These have no peer: a limit stands in its place."""

from pathlib import Path

from harness import PROGRAMS, Row, note, output


def rows(inputs: Path) -> list[Row]:
    dragging, playing, still = map(float, output(PROGRAMS / "window_benchmark").split())
    note(f"window: the demo plays at {1 / playing:.0f} frames/s; a still frame takes {1e3 * still:.0f} ms")
    played = output(PROGRAMS / "streaming_benchmark", inputs / "ocean.nc", "doc", 0, "play")
    first, _, frame, _, _ = map(float, played.split())
    note(f"window: ocean.nc plays at {1 / frame:.0f} frames/s")
    return [Row("demo_drag_frame", dragging, 1 / 25, 1), Row("first_picture", first, 1, 1)]
