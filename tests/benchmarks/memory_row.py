"""The most that the whole process holds, in MB, beside its budget, on a field of twenty times that budget."""

import os
import tempfile
from pathlib import Path

import numpy as np
import zarr
from harness import FLUXSCOPE, PROGRAMS, Row, most_resident_mb, require
from link import serve

BUDGET_MB = 600
SHAPE = {"time": 24, "depth": 32, "lat": 2048, "lon": 2048}
TILE = 512


def write_field(store: Path) -> None:
    """All its chunks are one file, so that it takes no room."""
    group = zarr.open_group(store, mode="w")
    units = {"time": "days since 2000-01-01", "depth": "m", "lat": "degrees_north", "lon": "degrees_east"}
    for name, length in SHAPE.items():
        axis = group.array(name, np.arange(length) * (0.01 if length > 100 else 30.0), fill_value=None)
        axis.attrs.update(_ARRAY_DIMENSIONS=[name], units=units[name])
    field = group.create(
        "v", shape=tuple(SHAPE.values()), chunks=(1, 1, TILE, TILE), dtype="f4", fill_value=np.nan
    )
    field.attrs["_ARRAY_DIMENSIONS"] = list(SHAPE)
    field[0, 0, :TILE, :TILE] = np.random.default_rng(1).random((TILE, TILE))
    for index in list(np.ndindex(*field.cdata_shape))[1:]:
        os.link(store / "v/0.0.0.0", store / "v" / ".".join(map(str, index)))
    zarr.consolidate_metadata(store)


def rows(inputs: Path) -> list[Row]:
    found = []
    with tempfile.TemporaryDirectory(dir=inputs) as folder, serve(Path(folder), 1000, 10) as link:
        store = Path(folder) / "large.zarr"
        write_field(store)
        for name, source, zoom in (
            ("local", store, 1),
            ("local_zoomed", store, 8),
            ("ssh", f"ssh://cluster{store}", 1),
            ("http_zoomed", link.url + store.name, 20),
        ):
            resident = link.numbers(PROGRAMS / "streaming_benchmark", source, "v", BUDGET_MB, "play", zoom)[
                -1
            ]
            found.append(Row(f"memory_playing_{name}", resident / 1e6, BUDGET_MB, 1))
        with link.start(FLUXSCOPE, "mean", link.url + store.name, "-o", Path(folder) / "mean.csv") as mean:
            found.append(Row("memory_mean_http", most_resident_mb(mean), 300, 1))
        require(mean.returncode == 0, "the mean failed")
    return found
