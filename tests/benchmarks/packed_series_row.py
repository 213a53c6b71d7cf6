"""The series at one point, from a store packed for series, beside CDO on surface.nc."""

import csv
import tempfile
from pathlib import Path

import numpy as np
import xarray
from harness import FLUXSCOPE, PEERS, Row, best_of, note, output, require


def ours(store: Path, lon: float, lat: float) -> np.ndarray:
    table = csv.DictReader(output(FLUXSCOPE, "probe", store, "--at", f"{lon},{lat}").splitlines())
    return np.array([row["value"] or "nan" for row in table], dtype=np.float32)


def cdo(file: Path, i: int, j: int) -> np.ndarray:
    chain = ["-outputf,%.9g", f"-selindexbox,{i + 1},{i + 1},{j + 1},{j + 1}", "-selname,flux", file]
    return np.array(output(PEERS / "bin/cdo", "-s", *chain).split(), dtype=np.float32)


def rows(inputs: Path) -> list[Row]:
    file = inputs / "surface.nc"
    with xarray.open_dataset(file) as data:
        sea = np.argwhere(data.flux[0].notnull().values)
        j, i = sea[len(sea) // 2]
        lon, lat = float(data.lon[i]), float(data.lat[j])

    with tempfile.TemporaryDirectory(dir=inputs) as folder:
        store = Path(folder) / "flux.zarr"
        packing, _ = best_of(
            1, lambda: output(FLUXSCOPE, "pack", file, "--var", "flux", "--chunks", "series", "-o", store)
        )
        seconds, series = best_of(10, lambda: ours(store, lon, lat))
    time, theirs = best_of(3, lambda: cdo(file, i, j))
    note(f"packed series: packing takes {packing:.1f} s, once")
    known = ~np.isnan(series)
    require(known.any() and np.array_equal(series[known], theirs[known]), "CDO gets another series")
    return [Row("packed_series_cdo", seconds, time, 50)]
