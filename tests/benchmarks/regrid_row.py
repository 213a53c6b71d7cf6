"""Regridding and ingesting beside CDO and gdalwarp, and a global relief of 14.9 GB in its memory of 1,000 MB.

The peers do not compress their NetCDF, and use all cores.
"""

import os
import subprocess
import tempfile
import time
from functools import partial
from itertools import count
from pathlib import Path

import netCDF4
import numpy as np
from analyses_row import cdo, last_map
from harness import FLUXSCOPE, PEERS, Row, best_of, most_resident_mb, note, output, require

os.environ["PROJ_DATA"] = str(PEERS / "share/proj")
os.environ["GDAL_DRIVER_PATH"] = str(PEERS / "lib/gdalplugins")
from osgeo import gdal  # noqa: E402
from osgeo_utils.samples.validate_cloud_optimized_geotiff import validate  # noqa: E402

gdal.UseExceptions()
STEP = 1 / 240
WARP = [PEERS / "bin/gdalwarp", "-q", "-overwrite", "-multi", "-wo", "NUM_THREADS=ALL_CPUS", "-wm", "500"]


def relief_at(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """Continents, with hills down to a few kilometres."""
    waves = np.array([[3, 2, 3500], [7, 9, 1200], [41, 37, 300], [230, 250, 80], [3100, 2900, 20]])
    across = waves[:, 2] * np.sin(np.radians(lon)[:, None] * waves[:, 0] + waves[:, 1])
    return np.cos(np.radians(lat)[:, None] * waves[:, 1]).astype("f4") @ across.T.astype("f4") - 1800


def write_relief(path: Path, west: float, south: float, nx: int, ny: int, **storage: object) -> Path:
    if path.exists():
        return path
    note(f"writing {path}")
    lon, lat = west + STEP * (np.arange(nx) + 0.5), south + STEP * (np.arange(ny) + 0.5)
    with netCDF4.Dataset(path.with_suffix(".part"), "w") as data:
        for name, values, units in (("lon", lon, "degrees_east"), ("lat", lat, "degrees_north")):
            data.createDimension(name, len(values))
            data.createVariable(name, "f8", name)[:] = values
            data[name].units = units
        height = data.createVariable("z", "f4", ("lat", "lon"), fill_value=False, **storage)
        height.setncatts({"units": "m", "standard_name": "height_above_mean_sea_level"})
        for row in range(0, ny, 480):
            height[row : row + 480] = relief_at(lon, lat[row : row + 480])
    return path.with_suffix(".part").rename(path)


def ours(*words: object) -> None:
    subprocess.run([FLUXSCOPE, *map(str, words)], check=True, capture_output=True)


def surface_rows(source: Path, folder: Path) -> list[Row]:
    rows = []
    for method, operator, step in (("conservative", "remapcon", 1), ("bilinear", "remapbil", 0.4)):
        words = ["regrid", source, "--var", "sst", "--cells", "--step", step, "--method", method]
        seconds, _ = best_of(3, partial(ours, *words, "-o", folder / "ours.nc"))
        chain = [f"{operator},global_{step}", "-selname,sst", source, folder / "cdo.nc"]
        theirs, _ = best_of(3, partial(cdo, *chain))
        apart = abs(last_map(folder / "ours.nc", "sst") - last_map(folder / "cdo.nc", "sst"))
        require(np.nanmax(apart) < 1e-4, f"CDO's {operator} differs by {np.nanmax(apart)}")
        kernel = "average" if method == "conservative" else method
        command = [*WARP, "-s_srs", "EPSG:4326", "-te", -180, -90, 180, 90, "-tr", step, step, "-r", kernel]
        warping, _ = best_of(1, partial(output, *command, f"NETCDF:{source}:sst", folder / "gdal.tif"))
        rows += [Row(f"{method}_cdo", seconds, theirs, 3), Row(f"{method}_gdalwarp", seconds, warping, 3)]
    return rows


def relief_rows(source: Path, folder: Path) -> list[Row]:
    """Its cubic is a spline and its mean is not by area, so they agree only to a metre or two."""
    rows = []
    for method, kernel, step in (("conservative", "average", 1 / 50), ("lagrange", "cubic", 1 / 300)):
        words = ["regrid", source, "--region", "122,12,158,38", "--cells", "--step", step, "--method", method]
        seconds, _ = best_of(3, partial(ours, *words, "-o", folder / "ours.nc"))
        command = [
            *WARP,
            "-te",
            122,
            12,
            158,
            38,
            "-tr",
            step,
            step,
            "-r",
            kernel,
            source,
            folder / "gdal.tif",
        ]
        theirs, _ = best_of(3, partial(output, *command))
        apart = abs(last_map(folder / "ours.nc", "z") - gdal.Open(folder / "gdal.tif").ReadAsArray()[::-1])
        require(apart.max() < 2, f"gdalwarp's {kernel} differs by {apart.max()}")
        rows.append(Row(f"relief_{method}_gdalwarp", seconds, theirs, 3))
    return rows


def ingest_row(folder: Path) -> Row:
    """A quarter of a Sentinel-2 band. Both write the same kind of file, and it has no goal of its own."""
    scene, side = folder / "red_20200101.tif", 5490
    with gdal.GetDriverByName("GTiff").Create(scene, side, side, 1, gdal.GDT_UInt16, ["TILED=YES"]) as image:
        image.SetGeoTransform([600_000, 10, 0, 5_100_000, 0, -10])
        image.SetProjection("EPSG:32632")
        degrees = np.arange(side) * STEP
        image.WriteArray(
            relief_at(degrees, degrees) + 7000 + np.random.default_rng(1).normal(0, 5, (side, side))
        )
    archives = (folder / f"archive{n}" for n in count())
    seconds, _ = best_of(3, lambda: ours("ingest", scene, "--into", next(archives)))
    cog = next(folder.glob("archive0/layer=red/*/*.tif"))
    require(validate(str(cog), full_check=True)[:2] == ([], []), "GDAL does not take it for a COG")
    with gdal.Open(cog) as made:
        west, step, _, north, _, _ = made.GetGeoTransform()
        box = [west, north - step * made.RasterYSize, west + step * made.RasterXSize, north]
    command = [
        *WARP,
        "-t_srs",
        "EPSG:4326",
        "-te",
        *box,
        "-tr",
        step,
        step,
        "-r",
        "bilinear",
        "-ot",
        "Float32",
    ]
    for option in (
        "COMPRESS=DEFLATE",
        "LEVEL=1",
        "PREDICTOR=YES",
        "NUM_THREADS=ALL_CPUS",
        "OVERVIEW_RESAMPLING=AVERAGE",
    ):
        command += ["-co", option]
    theirs, _ = best_of(
        3, lambda: output(*command, "-dstnodata", "nan", "-of", "COG", scene, folder / "gdal.tif")
    )
    apart = abs(gdal.Open(cog).ReadAsArray() - gdal.Open(folder / "gdal.tif").ReadAsArray())
    require(np.nanmean(apart) < 1, f"gdalwarp's scene differs by {np.nanmean(apart)}")
    return Row("ingest_gdalwarp", seconds, theirs, 1)


def whole_world(source: Path, folder: Path) -> list[Row]:
    rows = []
    for name, words in {
        "conservative": ["regrid", "--step", "1min", "--method", "conservative", "-o", folder / "mean.nc"],
        "lagrange": ["regrid", "--step", "25sec", "--method", "lagrange", "-o", folder / "nodes.nc"],
        "nest": ["nest"],
        "tsunami": ["tsunami", "arrival", "--from", "60,0", "--to", "20,1", "-o", folder / "arrival.nc"],
    }.items():
        start = time.perf_counter()
        with subprocess.Popen([FLUXSCOPE, *words, source], stdout=subprocess.DEVNULL, text=True) as process:
            rows.append(Row(f"memory_world_{name}", most_resident_mb(process), 1000, 1))
        require(process.returncode == 0, f"{name} of the world failed")
        note(f"{name} of the world takes {time.perf_counter() - start:.1f} s")
    with netCDF4.Dataset(folder / "nodes.nc") as data:
        data.set_auto_mask(False)
        rows_taken = slice(1, -1, 997)
        expected = relief_at(data["lon"][:], data["lat"][rows_taken])
        at_sea = expected < -100
        require(
            abs(data["z"][rows_taken] - expected)[at_sea].max() < 0.02,
            "the world's relief differs from its formula",
        )
    return rows


def rows(inputs: Path) -> list[Row]:
    with tempfile.TemporaryDirectory(dir=inputs) as name:
        folder = Path(name)
        ocean = write_relief(
            inputs / "relief.nc", 120, 10, 9600, 7200, zlib=True, complevel=1, chunksizes=(480, 480)
        )
        return [
            *surface_rows(inputs / "surface.nc", folder),
            *relief_rows(ocean, folder),
            ingest_row(folder),
            *whole_world(
                write_relief(inputs.parent / "world.nc", -180, -90, 86_400, 43_200, contiguous=True), folder
            ),
        ]
