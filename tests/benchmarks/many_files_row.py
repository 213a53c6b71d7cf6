"""Opening 1,000 daily NetCDF-4 files, beside xarray.open_mfdataset with its fast options.

The row `many_files_again` has the goal's half second in the place of a peer.
"""

import json
import shutil
import tempfile
from pathlib import Path

import netCDF4
import numpy as np
import xarray
from harness import FLUXSCOPE, Row, best_of, output, require

FILES = 1000


def write_day(path: Path, day: int) -> None:
    """One day on a 1 degree grid, with as much metadata as a published product has."""
    with netCDF4.Dataset(path, "w") as file:
        file.setncatts({f"note_{k}": f"Global attribute {k} of day {day}" for k in range(20)})
        file.createDimension("bounds", 2)
        for name, units, values in (
            ("time", "days since 2000-01-01", [day + 0.5]),
            ("lat", "degrees_north", np.arange(-89.5, 90)),
            ("lon", "degrees_east", np.arange(0.5, 360)),
        ):
            file.createDimension(name, None if name == "time" else len(values))
            axis = file.createVariable(name, "f8", (name,))
            axis.setncatts({"units": units, "long_name": name})
            axis[:] = values
        file["time"].bounds = "time_bounds"
        file.createVariable("time_bounds", "f8", ("time", "bounds"))[:] = [[day, day + 1]]
        for name, units in (("flux", "mol m-2 yr-1"), ("sst", "degC"), ("wind", "m s-1")):
            variable = file.createVariable(name, "f4", ("time", "lat", "lon"), zlib=True, fill_value=-999)
            variable.setncatts({"units": units, "long_name": name, "cell_methods": "time: mean"})
            variable[:] = np.full((1, 180, 360), day)


def ours(folder: Path, cache: str) -> int:
    info = json.loads(output("env", f"XDG_CACHE_HOME={cache}", FLUXSCOPE, "info", folder, "--json"))
    return info["variables"][0]["time"]["steps"]


def ours_uncached(folder: Path) -> int:
    with tempfile.TemporaryDirectory() as cache:
        return ours(folder, cache)


def peer(folder: Path) -> int:
    fast = {"data_vars": "minimal", "coords": "minimal", "compat": "override", "join": "override"}
    files = sorted(folder.glob("*.nc"))
    with xarray.open_mfdataset(files, combine="nested", concat_dim="time", **fast) as data:
        return data.time.size


def rows(inputs: Path) -> list[Row]:
    folder = inputs / "days"
    if not folder.exists():
        part = inputs / "days.part"
        shutil.rmtree(part, ignore_errors=True)
        part.mkdir()
        for day in range(FILES):
            write_day(part / f"day{day:04}.nc", day)
        part.rename(folder)
    first, steps = best_of(5, lambda: ours_uncached(folder))
    with tempfile.TemporaryDirectory() as cache:
        ours(folder, cache)
        again, cached_steps = best_of(5, lambda: ours(folder, cache))
    theirs, their_steps = best_of(2, lambda: peer(folder))
    require(steps == cached_steps == their_steps == FILES, "the files are not joined into one series")
    return [Row("many_files", first, theirs, 10), Row("many_files_again", again, 0.5, 1)]
