"""Tables of observations, as their networks write them."""

from pathlib import Path

import numpy as np
import pandas as pd

TOWER_VARIABLES = ["FC", "H", "LE", "TA", "RH", "SW_IN", "USTAR", "WS", "CO2", "PA"] + [
    f"{name}_{k}_1_1" for name in ("TS", "SWC", "G", "PPFD_IN") for k in range(1, 6)
]


def write_tower(path: Path, years: int, seed: int) -> None:
    """AmeriFlux BASE, with a fifth of its values missing in runs."""
    random = np.random.default_rng(seed)
    start = pd.date_range("2000-01-01", f"{2000 + years}-01-01", freq="30min")
    stamps = start.strftime("%Y%m%d%H%M")
    table = pd.DataFrame({"TIMESTAMP_START": stamps[:-1], "TIMESTAMP_END": stamps[1:]})
    for name in TOWER_VARIABLES:
        values = np.round(random.normal(10, 5, len(table)), 4)
        table[name] = np.where(np.repeat(random.random(len(table) // 48) < 0.2, 48), -9999, values)
    with path.open("w") as file:
        file.write("# Site: XX-Abc\n# Version: 1-1\n")
        table.to_csv(file, index=False, float_format="%.6g")


def write_vessels(path: Path, rows: int, seed: int) -> None:
    """A day of AIS from 2,000 vessels about 20 harbours."""
    random = np.random.default_rng(seed)
    vessel = random.integers(0, 2000, rows)
    seconds = np.sort(random.integers(0, 86400, rows))
    harbour = random.uniform([-125, 25], [-67, 48], (20, 2))[vessel % 20]
    place = np.round(harbour + random.normal(0, 0.2, (rows, 2)), 5)
    pd.DataFrame(
        {
            "MMSI": 366_000_000 + vessel,
            "BaseDateTime": (np.datetime64("2020-06-30T00:00:00") + seconds).astype(str),
            "LAT": place[:, 1],
            "LON": place[:, 0],
            "SOG": np.round(random.exponential(4, rows), 1) % 100,
            "COG": np.round(random.uniform(0, 359, rows), 1),
            "Heading": random.integers(0, 360, rows),
            "VesselName": np.char.add("VESSEL ", vessel.astype(str)),
            "Length": 20 + vessel % 200,
        }
    ).to_csv(path, index=False, float_format="%.8g")
