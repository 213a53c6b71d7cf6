"""RK4 in three dimensions and time for a million particles in ocean.nc, beside Parcels' compiled kernel.

Parcels runs on one core. Both have the currents in memory, and neither writes the paths.
"""

import logging
import os
import warnings
from pathlib import Path

import netCDF4
import numpy as np
from harness import PEERS, PROGRAMS, Row, best_of, note, output, require

COUNT, STEP_SECONDS, STEPS = 1_000_000, 3600, 22


def starts_in(file: netCDF4.Dataset) -> np.ndarray:
    """In random order, in water well above the floor, and too far from the edges to reach them."""
    random = np.random.default_rng(1)
    lon, lat, depth = (file[name][:].data for name in ("lon", "lat", "depth"))
    wet = ~np.ma.getmaskarray(file["u"][0])
    rim = len(lon) // 8
    level, j, i = np.nonzero(wet[4:, rim:-rim, rim:-rim])
    pick = random.choice(np.flatnonzero(level > 0), COUNT)
    axes = ((lon, i + rim), (lat, j + rim), (depth, level))
    return np.stack(
        [np.interp(cell[pick] + random.random(COUNT) / 2, np.arange(len(axis)), axis) for axis, cell in axes],
        axis=1,
    )


def time_parcels(file: netCDF4.Dataset, starts: np.ndarray) -> tuple[float, np.ndarray]:
    os.environ["CC"] = str(next((PEERS / "bin").glob("*-conda-linux-gnu-gcc")))
    warnings.simplefilter("ignore")
    import parcels

    logging.getLogger("parcels.tools.loggers").setLevel(logging.ERROR)
    # Its vertical velocity is positive down.
    data = {name.upper(): sign * file[name][:2].filled(0) for name, sign in (("u", 1), ("v", 1), ("w", -1))}
    axes = {name: file[name][:].data for name in ("lon", "lat", "depth")} | {"time": np.array([0, 86400.0])}
    fields = parcels.FieldSet.from_data(data, axes)
    particles = parcels.ParticleSet(fields, parcels.JITParticle, *starts.T)

    def run(steps: int) -> None:
        particles.execute(
            parcels.AdvectionRK4_3D, runtime=steps * STEP_SECONDS, dt=STEP_SECONDS, verbose_progress=False
        )

    run(1)  # compiles the kernel, and finds each particle's cell
    seconds, _ = best_of(1, lambda: run(STEPS - 1))
    # Its `lon` and `lat` are a step behind.
    ends = np.stack([particles.lon_nextloop, particles.lat_nextloop, particles.depth_nextloop], axis=1)
    return seconds * STEPS / (STEPS - 1), ends


def rows(inputs: Path) -> list[Row]:
    with netCDF4.Dataset(inputs / "ocean.nc") as file:
        starts = starts_in(file)
        peer, theirs = time_parcels(file, starts)
    starts.tofile(inputs / "starts.f64")
    arguments = (inputs / "ocean.nc", inputs / "starts.f64", inputs / "ends.f64", STEP_SECONDS, STEPS)
    one_core, all_cores = map(float, output(PROGRAMS / "advection_benchmark", *arguments).split())

    ours = np.fromfile(inputs / "ends.f64").reshape(-1, 3)
    apart, travelled = (np.hypot(*(ours - other)[:, :2].T) for other in (theirs, starts))
    share = np.median(apart / np.maximum(travelled, 1e-6))
    rate = COUNT * STEPS / 1e6
    note(f"advection: {rate / one_core:.1f} million steps/s on one core; Parcels {rate / peer:.1f}")
    note(f"advection: the median particle ends {100 * share:.2f}% of its travel from Parcels'")
    require(share < 0.01, "Parcels' particles end elsewhere")
    return [
        Row("advection_one_core", one_core, peer, 5),
        Row("advection_all_cores", all_cores, peer, 5 * os.cpu_count()),
    ]
