"""The global budget of surface.nc from the command line, beside CDO and xarray with dask."""

import csv
import os
from pathlib import Path

import numpy as np
import xarray
from harness import FLUXSCOPE, PEERS, Row, best_of, note, output, require

TG_PER_MOLE = 12.011e-12
RADIUS_M = 6371007.181


def ours(file: Path) -> float:
    return float(
        next(csv.DictReader(output(FLUXSCOPE, "budget", file, "--var", "flux").splitlines()))["net_TgC"]
    )


def cdo(file: Path) -> float:
    chain = ["-outputf,%.15g", "-timsum", "-muldpm", "-fldint", "-selname,flux", file]
    return (
        float(output(PEERS / "bin/cdo", "-s", "-P", os.cpu_count(), "--double", *chain))
        / 365.25
        * TG_PER_MOLE
    )


def dask(file: Path) -> float:
    with xarray.open_dataset(file, chunks={"time": 12}) as data:
        step = np.radians(360 / data.lon.size)
        area = RADIUS_M**2 * step * 2 * np.sin(np.radians(90 / data.lat.size)) * np.cos(np.radians(data.lat))
        moles = ((data.flux * area).sum(["lat", "lon"]) * data.time.dt.days_in_month / 365.25).sum()
        return float(moles) * TG_PER_MOLE


def rows(inputs: Path) -> list[Row]:
    file = inputs / "surface.nc"
    seconds, net = best_of(5, lambda: ours(file))
    result = []
    for name, peer in (("CDO", cdo), ("xarray", dask)):
        time, theirs = best_of(3, lambda peer=peer: peer(file))
        note(f"budget: {name} takes {time:.2f} s for {theirs:.3f} Tg C; ours is {net:.3f}")
        require(abs(theirs / net - 1) < 1e-3, f"{name} gets another budget")
        result.append(Row(f"budget_{name.lower()}", seconds, time, 4))
    return result
