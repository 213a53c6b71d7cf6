"""A volume frame with shadows, beside VTK's CPU ray caster and OSPRay without them.

All three draw the same voxels with the same transfer function from the same cameras, at one sample a voxel.
"""

from pathlib import Path

import netCDF4
import numpy as np
from harness import HERE, PROGRAMS, ROOT, Row, note, output, require
from ospray_peer import time_ospray

WIDTH, HEIGHT, LEVELS, VIEWS = 1280, 720, 64, 12


def write_scene(ocean: Path, folder: Path) -> tuple[int, int, int]:
    """The first step of the carbon tracer, in a box one unit wide with its top at z = 0."""
    with netCDF4.Dataset(ocean) as file:
        doc = file["doc"][0].filled(np.nan)
    level = np.linspace(0, len(doc) - 1, LEVELS)
    upper = np.minimum(level.astype(int), len(doc) - 2)
    share = (level - upper).astype("f4")[:, None, None]
    doc = doc[upper] * (1 - share) + doc[upper + 1] * share
    low, high = np.nanpercentile(doc[:, ::4, ::4], [2, 98])
    values = np.clip((doc - low) / (high - low), 0, 1).astype("f4")
    values.tofile(folder / "values.f32")
    # The peers know no missing value: they get bytes, bottom level first, in which 0 is transparent.
    np.nan_to_num(1.5 + 254 * values[::-1]).astype("u1").tofile(folder / "shades.u8")

    x = np.linspace(0, 1, 509)
    np.stack([0.2 + 0.8 * x, 0.5 + 0.2 * x, 1 - 0.8 * x, 40 * x**2], axis=1).astype("f4").tofile(
        folder / "transfer.f32"
    )
    turn = 0.3 + 2 * np.pi * np.arange(VIEWS) / VIEWS
    (1.45 * np.stack([np.cos(turn), np.sin(turn), np.full(VIEWS, 0.65)], axis=1)).astype("f4").tofile(
        folder / "cameras.f32"
    )
    return values.shape[::-1]


def likeness(folder: Path, peer: str) -> float:
    ours, theirs = (np.fromfile(folder / f"{name}.rgb", "u1").astype(float) for name in ("ours", peer))
    return 10 * np.log10(255**2 / np.mean((ours - theirs) ** 2))


def rows(inputs: Path) -> list[Row]:
    folder = inputs / "volume"
    folder.mkdir(exist_ok=True)
    sizes = (*write_scene(inputs / "ocean.nc", folder), WIDTH, HEIGHT)
    ours, psnr = map(float, output(PROGRAMS / "volume_benchmark", folder, *sizes).split())
    require(psnr >= 35, f"the volume is only {psnr:.1f} dB from the brute-force reference")
    peers = {
        "vtk": float(output(ROOT / ".env/main/bin/python", HERE / "vtk_peer.py", folder, *sizes)),
        "ospray": time_ospray(folder, *sizes),
    }
    note(f"volume: {psnr:.1f} dB against the brute-force reference")
    for name, seconds in peers.items():
        decibels = likeness(folder, name)
        note(f"volume: {name} takes {1e3 * seconds:.0f} ms; unshadowed, we agree to {decibels:.1f} dB")
        require(decibels >= 25, f"{name} draws another picture")
    return [Row("volume", ours, min(peers.values()), 3)]
