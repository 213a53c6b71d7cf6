"""Remakes the extracts in this folder from their public originals (see CREDITS.md).

Usage: extract.py ETOPO5.cdf NATURAL_EARTH_PHYSICAL_FOLDER
Needs numpy, netCDF4, pyshp, shapely, matplotlib and cmocean.
"""

import io
import sys
import zipfile
from pathlib import Path

import cmocean
import matplotlib
import netCDF4
import numpy as np
import shapefile
import shapely

HERE = Path(__file__).parent


def write_land(shapes: Path, target: Path, tolerance: float) -> None:
    """Little-endian 16-bit words: for each ring its number of points, then longitude and latitude pairs.

    A unit is 180/32767 degrees.
    """
    words = []
    for shape in shapefile.Reader(shapes).shapes():
        for polygon in shapely.get_parts(shapely.geometry.shape(shape)):
            is_null_island = polygon.area < 1 and polygon.contains(shapely.Point(0, 0))
            if polygon.area < 8 * tolerance**2 or is_null_island:
                continue
            for ring in shapely.get_rings(polygon):
                points = np.round(shapely.get_coordinates(ring.simplify(tolerance)) * 32767 / 180).astype(
                    "<i2"
                )
                words += [np.array([len(points)], "<u2").view("<i2"), points.ravel()]
                assert len(points) < 2**16
    np.concatenate(words).tofile(target)


def write_seas(shapes: Path, target: Path) -> None:
    """A zipped shapefile with nothing but the names."""
    parts = {kind: io.BytesIO() for kind in ("shp", "shx", "dbf")}
    with shapefile.Writer(**parts) as seas:
        seas.field("name", "C", 48)
        for sea in shapefile.Reader(shapes):
            name = sea.record["name"] or sea.record["note"]
            seas.shape(sea.shape)
            seas.record(name.title() if name.isupper() else name)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("seas.cpg", "UTF-8")
        for kind, part in parts.items():
            archive.writestr(f"seas.{kind}", part.getvalue())


def write_relief(etopo: Path, target: Path) -> None:
    with netCDF4.Dataset(etopo) as source, netCDF4.Dataset(target, "w") as file:
        lon, lat = source["ETOPO05_X"][:], source["ETOPO05_Y"][:]
        columns, rows = (
            np.flatnonzero((lon > 116.99) & (lon < 134.99)),
            np.flatnonzero((lat > 20.99) & (lat < 35.99)),
        )
        file.source = "ETOPO5, NOAA National Geophysical Data Center (1988); public domain"
        # The original's longitudes drift from their nominal five minutes by rounding.
        for name, values, units in (
            ("lat", rows / 12 - 90, "degrees_north"),
            ("lon", columns / 12, "degrees_east"),
        ):
            file.createDimension(name, len(values))
            file.createVariable(name, "f8", (name,)).units = units
            file[name][:] = values
        file.createVariable("relief", "i2", ("lat", "lon"), zlib=True, complevel=9).units = "m"
        file["relief"][:] = source["ROSE"][rows, columns]


def write_colours(target: Path) -> None:
    """A line for each map: its name, then 256 colours in hexadecimal."""
    maps = {name: matplotlib.colormaps[name] for name in ("viridis", "magma", "inferno")}
    for name in (
        "thermal",
        "haline",
        "matter",
        "algae",
        "dense",
        "deep",
        "ice",
        "speed",
        "balance",
        "curl",
        "delta",
    ):
        maps[name] = cmocean.cm.cmap_d[name]
    shares = np.linspace(0, 1, 256)
    lines = [
        " ".join([name, *(matplotlib.colors.to_hex(c)[1:] for c in of(shares))]) for name, of in maps.items()
    ]
    target.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    physical = Path(sys.argv[2])
    write_land(physical / "ne_50m_land.shp", HERE / "coast/land_coarse.bin", 0.07)
    write_land(physical / "ne_10m_land.shp", HERE / "coast/land_fine.bin", 0.012)
    write_seas(physical / "ne_10m_geography_marine_polys.shp", HERE / "seas.zip")
    write_relief(Path(sys.argv[1]), HERE / "demo/relief.nc")
    write_colours(HERE / "colours/maps.txt")
