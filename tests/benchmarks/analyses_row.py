"""Analyses of surface.nc from the command line, from file to file, beside CDO; and their memory in MB.

Fluxscope compresses what it writes. CDO is timed without compression, which is its fastest way.
"""

import csv
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import netCDF4
import numpy as np
from harness import FLUXSCOPE, PEERS, Row, best_of, most_resident_mb, note, output, require

# Wanninkhof 2014 with Rayleigh winds and Weiss 1974, in mmol m-2 d-1.
FLUX = (
    "_x=(sst+273.15)/100;"
    "_sc=2116.8+sst*(-136.25+sst*(4.7353+sst*(-0.092307+sst*0.0007555)));"
    "_k0=exp(-58.0931+90.5069/_x+22.294*ln(_x)+sss*(0.027766+_x*(-0.025888+_x*0.0050578)));"
    f"flux={0.24 * 0.251 * 4 / np.pi}*wind*wind*sqrt(660/_sc)*_k0*(pco2-400)"
)
FORMULA = "x=pco2*exp(0.0423*(15-sst))"


@dataclass
class Case:
    """In the commands, IN and OUT stand for the files."""

    name: str
    ours: str
    cdo: str
    variable: str
    cdo_variable: str
    goal: float
    tolerance: float = 1e-5  # of the largest value
    cdo_factor: float = 1


CASES = [
    # CDO counts steps as evenly spaced, and gives the slope per step.
    Case(
        "trend", "trend IN --var sst --cycle keep", "trend -selname,sst IN OUT.a", "slope", "sst", 4, 2e-3, 12
    ),
    Case(
        "trend_without_cycle",
        "trend IN --var sst",
        "trend -ymonsub -selname,sst IN -ymonmean -selname,sst IN OUT.a",
        "slope",
        "sst",
        4,
        5e-3,  # CDO's monthly means also take away the part of the trend that lies within a year
        12,
    ),
    Case(
        "flux",
        "flux IN --pco2-sea pco2 --pco2-air 400 --sst sst --salinity sss"
        " --wind wind --wind-variance rayleigh",
        f"expr,{FLUX} IN",
        "flux",
        "flux",
        4,
    ),
    Case("climatology", "climatology IN --var sst", "ymonmean -selname,sst IN", "sst", "sst", 3),
    Case("formula", f"calc IN --expr {FORMULA}", f"expr,{FORMULA} IN", "x", "x", 3),
]


def words(command: str, source: Path, result: Path) -> list[str]:
    files = {"IN": str(source), "OUT": str(result), "OUT.a": f"{result}.a"}
    return [files.get(word, word) for word in command.split()]


def cdo(*chain: object) -> str:
    command = [PEERS / "bin/cdo", "-s", "-O", "-P", os.cpu_count(), *chain]
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


def last_map(file: Path, variable: str) -> np.ndarray:
    with netCDF4.Dataset(file) as data:
        values = data[variable]
        return np.ma.filled(values[-1] if values.ndim == 3 else values[:], np.nan)


def compare(case: Case, source: Path, folder: Path) -> list[Row]:
    our_file, their_file = folder / "ours.nc", folder / "cdo.nc"
    command = [str(FLUXSCOPE), *words(f"{case.ours} -o OUT", source, our_file)]

    def ours() -> float:
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, text=True) as process:
            resident = most_resident_mb(process)
        require(process.returncode == 0, f"{case.name} failed")
        return resident

    seconds, _ = best_of(3, lambda: subprocess.run(command, check=True, stderr=subprocess.DEVNULL))
    resident = ours()
    time, _ = best_of(3, lambda: cdo(*words(f"{case.cdo} OUT", source, their_file)))
    got, expected = (
        last_map(our_file, case.variable),
        last_map(their_file, case.cdo_variable) * case.cdo_factor,
    )
    apart = np.nanmax(abs(got - expected)) / np.nanmax(abs(expected))
    note(f"{case.name}: at most {apart:.1e} of the largest value from CDO")
    require(
        np.array_equal(np.isnan(got), np.isnan(expected)) and apart < case.tolerance,
        f"CDO gets another {case.name}",
    )
    return [Row(f"{case.name}_cdo", seconds, time, case.goal), Row(f"memory_{case.name}", resident, 300, 1)]


def point_series(source: Path) -> Row:
    with netCDF4.Dataset(source) as data:
        sea = np.argwhere(~np.ma.getmaskarray(data["sst"][0]))
        j, i = sea[len(sea) // 2]
        place = f"{data['lon'][i]},{data['lat'][j]}"
    seconds, table = best_of(3, lambda: output(FLUXSCOPE, "probe", source, "--var", "sst", "--at", place))
    cell = f"-selindexbox,{i + 1},{i + 1},{j + 1},{j + 1}"
    time, theirs = best_of(3, lambda: cdo("-outputf,%.9g", cell, "-selname,sst", source))
    series = np.array([row["value"] for row in csv.DictReader(table.splitlines())], dtype=np.float32)
    require(np.array_equal(series, np.array(theirs.split(), dtype=np.float32)), "CDO gets another series")
    return Row("point_series_cdo", seconds, time, 3)


def rows(inputs: Path) -> list[Row]:
    source = inputs / "surface.nc"
    with tempfile.TemporaryDirectory(dir=inputs) as folder:
        return [*(row for case in CASES for row in compare(case, source, Path(folder))), point_series(source)]
