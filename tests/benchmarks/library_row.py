"""Importing tables beside pandas, spatial joins beside GeoPandas, and a library of 150 million measurements.

The peer of an import writes the same nine columns in the same order. The rows `rollup_*` and `plot_*` have
their goals in the place of a peer: a second, and a thirtieth of one.
"""

import io
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import shapely
from harness import FLUXSCOPE, PROGRAMS, Row, best_of, most_resident_mb, note, output, require
from tables import write_tower, write_vessels

SITES = 15  # of 25 years each
COLUMNS = ["platform", "time", "lon", "lat", "depth", "variable", "value", "units", "quality"]


def table_of(*words: object) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(output(FLUXSCOPE, *words)))


def morton(lon: pd.Series, lat: pd.Series) -> np.ndarray:
    def spread(share: pd.Series) -> np.ndarray:
        bits = (share.to_numpy() * 65535).astype(np.int64)
        for shift, mask in ((8, 0x00FF00FF), (4, 0x0F0F0F0F), (2, 0x33333333), (1, 0x55555555)):
            bits = (bits | bits << shift) & mask
        return bits

    return spread((lon + 180) / 360) | spread((lat + 90) / 180) << 1


def peer_import(path: Path, target: Path) -> pd.Series:
    if path.stem == "tower":
        table = pd.read_csv(path, header=2, na_values=["-9999"], engine="pyarrow").drop(
            columns="TIMESTAMP_END"
        )
        table["time"] = pd.to_datetime(table.pop("TIMESTAMP_START"), format="%Y%m%d%H%M")
        table = table.assign(platform="XX-Abc", lon=np.nan, lat=np.nan)
    else:
        names = {"MMSI": "platform", "BaseDateTime": "time", "LON": "lon", "LAT": "lat"}
        table = pd.read_csv(path, engine="pyarrow").drop(columns="VesselName").rename(columns=names)
        table = table.iloc[np.argsort(morton(table.lon, table.lat), kind="stable")]
    table["platform"] = table.platform.astype("category")
    long = table.melt(["platform", "time", "lon", "lat"]).dropna(subset="value")
    long["variable"] = long.variable.astype("category")
    long.assign(depth=np.nan, quality=np.nan, units=long.variable)[COLUMNS].to_parquet(target, index=False)
    return long.value


def import_row(path: Path) -> Row:
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        libraries = iter(Path(folder, name) for name in "abc")
        ours = best_of(
            3, lambda: output(FLUXSCOPE, "import", path, "--into", next(libraries), "--utc-offset", 0)
        )[0]
        theirs, values = best_of(3, partial(peer_import, path, Path(folder, "peer.parquet")))
        files = table_of("files", Path(folder, "a")).query("table == 'measurements'").file
        stored = pd.concat(pd.read_parquet(file, columns=["value"]) for file in files).value
    require(len(stored) == len(values) and np.isclose(stored.sum(), values.sum()), f"{path.name} differs")
    return Row(f"import_{path.stem}", ours, theirs, 2)


def join_rows(folder: Path) -> list[Row]:
    """Most of both sides lie in a few small places."""
    random = np.random.default_rng(1)
    centres = random.uniform([-170, -70], [170, 70], (40, 2))

    def skewed(count: int) -> np.ndarray:
        near = centres[np.minimum(random.zipf(1.5, count), 40) - 1]
        return near + random.normal(0, 1, (count, 2)) * random.choice([0.3, 3], (count, 1))

    def blobs(count: int, radius: float) -> np.ndarray:
        turn = np.linspace(0, 2 * np.pi, 48, endpoint=False)
        reach = random.exponential(radius, (count, 1, 1)) * random.uniform(0.6, 1, (count, 48, 1))
        return shapely.polygons(skewed(count)[:, None] + reach * np.stack([np.cos(turn), np.sin(turn)], 1))

    def saved(shapes: np.ndarray, name: str) -> Path:
        geopandas.GeoDataFrame(geometry=shapes, crs=4326).to_file(folder / name)
        return folder / name

    zones = saved(blobs(5000, 0.02), "zones.gpkg")
    points = folder / "points.parquet"
    pd.DataFrame(skewed(5_000_000), columns=["lon", "lat"]).to_parquet(points)
    lines = shapely.linestrings(skewed(20_000)[:, None] + random.normal(0, 0.02, (20_000, 8, 2)).cumsum(1))

    def peer(left: Path) -> pd.DataFrame:
        if left != points:
            return geopandas.read_file(left).sjoin(geopandas.read_file(zones))
        table = pd.read_parquet(points)
        shapes = geopandas.GeoDataFrame(geometry=geopandas.points_from_xy(table.lon, table.lat, crs=4326))
        return shapes.sjoin(geopandas.read_file(zones))

    rows = []
    for left in (points, saved(lines, "lines.gpkg"), saved(blobs(20_000, 0.02), "polygons.gpkg")):
        ours = best_of(3, partial(output, FLUXSCOPE, "join", left, "--with", zones, "--table", "counts"))[0]
        theirs, joined = best_of(2, partial(peer, left))
        output(FLUXSCOPE, "join", left, "--with", zones, "-o", folder / "pairs.parquet")
        pairs = pd.read_parquet(folder / "pairs.parquet")
        expected = np.sort(joined.index.to_numpy() * 5000 + joined.index_right.to_numpy())
        require(
            np.array_equal((pairs.iloc[:, 0] - 1) * 5000 + pairs.polygon - 1, expected),
            f"{left.name} differs",
        )
        note(f"{left.name}: {len(pairs)} pairs, as GeoPandas finds")
        rows.append(Row(f"join_{left.stem}", ours, theirs, 3 if left == points else 1))
    return rows


def large_library_rows(tower: Path) -> list[Row]:
    library = tower.parent / "library"
    if not library.exists():
        part = library.with_suffix(".part")
        shutil.rmtree(part, ignore_errors=True)
        for site in range(SITES):
            copy = tower.with_name(f"site{site}.csv")
            copy.write_text(tower.read_text().replace("XX-Abc", f"XX-A{site:02}", 1))
            output(FLUXSCOPE, "import", copy, "--into", part, "--utc-offset", 0)
            copy.unlink()
        part.rename(library)
    values = pd.read_csv(tower, header=2, na_values=["-9999"], engine="pyarrow").iloc[:, 2:]
    rows = []
    for name, options in {
        "all_by_year": ("--by", "site,year"),
        "all_by_month": ("--by", "month"),
        "one_median": ("--var", "TA", "--by", "site,month", "--stat", "count,mean,median"),
        "one_by_hour": ("--var", "TA", "--by", "site,hour-of-day"),
    }.items():
        seconds, text = best_of(3, partial(output, FLUXSCOPE, "rollup", library, *options))
        table = pd.read_csv(io.StringIO(text))
        own = values[["TA"]] if "TA" in options else values
        require(table["count"].sum() == SITES * own.count().sum(), f"the counts of {name} differ")
        require(
            np.isclose((table["count"] * table["mean"]).sum(), SITES * own.sum().sum()), f"{name} differs"
        )
        rows.append(Row(f"rollup_{name}", seconds, 1, 1))
    words = [str(FLUXSCOPE), "rollup", str(library)]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, text=True) as process:
        note(
            f"{SITES * values.count().sum()} measurements; a roll-up takes {most_resident_mb(process):.0f} MB"
        )
    return [*rows, Row("plot_million", float(output(PROGRAMS / "plot_benchmark")), 1 / 30, 1)]


def rows(inputs: Path) -> list[Row]:
    folder = inputs / "tables"
    folder.mkdir(exist_ok=True)
    tower, vessels = folder / "tower.csv", folder / "vessels.csv"
    if not vessels.exists():
        write_tower(tower, 25, 1)
        write_vessels(vessels, 3_000_000, 1)
    return [import_row(tower), import_row(vessels), *join_rows(folder), *large_library_rows(tower)]
