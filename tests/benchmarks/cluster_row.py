"""What a job and a part cost on Slurm and Spark behind sshd, and a job on 20,000 small files.

The peer of the overheads is the engine itself with tasks that do nothing, so their ratios say how much of
the cost is the engine's. That of `20000_files` is the same command with no job. None has a goal.
"""

import csv
import json
import os
import shutil
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import netCDF4
import numpy as np
from harness import FLUXSCOPE, PROGRAMS, Row, best_of, note, output, require

FILES = 20_000
FEW, MANY = 2, 32

IDLE_DRIVER = """
import sys, pyspark
with pyspark.SparkContext() as spark:
    for count in (int(sys.argv[1]), 1):
        spark.parallelize(range(count), count).pipe("true").collect()
"""


def write_days(folder: Path, count: int) -> Path:
    """Each day's flux is its number, modulo 7."""
    if folder.exists():
        return folder
    part = folder.with_suffix(".part")
    shutil.rmtree(part, ignore_errors=True)
    part.mkdir()
    for day in range(count):
        with netCDF4.Dataset(part / f"day{day:05}.nc", "w") as file:
            for name, units, values in (
                ("time", "days since 1970-01-01", [day + 0.5]),
                ("lat", "degrees_north", np.arange(-85, 90, 10)),
                ("lon", "degrees_east", np.arange(5, 360, 10)),
            ):
                file.createDimension(name, len(values))
                file.createVariable(name, "f8", (name,))[:] = values
                file[name].units = units
            file.createVariable("flux", "f4", ("time", "lat", "lon"))[:] = day % 7
            file["flux"].setncatts({"units": "mol m-2 yr-1", "positive": "up"})
    return part.rename(folder)


def idle_job(profile: dict[str, str], parts: int) -> None:
    """As many tasks as a job has, and one that waits for them."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "idle.py").write_text(IDLE_DRIVER)
        submit = "sbatch --parsable -o /dev/null"
        command = (
            f"{submit} -d afterany:$({submit} -a 1-{parts} --wrap true) --wrap 'touch {folder}/end'"
            if profile["engine"] == "slurm"
            else f"spark-submit --master '{profile['master']}' {profile['options']} {folder}/idle.py {parts}"
            f" 2>/dev/null; touch {folder}/end"
        )
        output("ssh", "-q", "login", f"{profile['setup']}\n{command}")
        while not Path(folder, "end").exists():
            time.sleep(0.02)


def overheads(profile: dict[str, str], few_days: Path) -> list[Row]:
    name = profile["name"]
    expected = output(FLUXSCOPE, "mean", few_days)
    ours, idle = {}, {}
    for parts in (FEW, MANY):
        words = ("mean", f"ssh://login{few_days}", "--on", name, "--parts", parts)
        ours[parts], table = best_of(3, partial(output, FLUXSCOPE, *words))
        require(table == expected, f"the means on {name} differ")
        idle[parts] = best_of(3, partial(idle_job, profile, parts))[0]

    def each(times: dict[int, float]) -> float:
        return (times[MANY] - times[FEW]) / (MANY - FEW)

    return [Row(f"{name}_job", ours[FEW], idle[FEW], 0), Row(f"{name}_part", each(ours), each(idle), 0)]


def many_files(name: str, days: Path) -> Row:
    """They are copied to the host too."""
    with tempfile.TemporaryDirectory() as cache:
        local = best_of(1, partial(output, "env", f"XDG_CACHE_HOME={cache}", FLUXSCOPE, "mean", days))[0]
    ours, table = best_of(1, partial(output, FLUXSCOPE, "mean", days, "--on", name))
    means = [float(row["mean"]) for row in csv.DictReader(table.splitlines())]
    require(np.allclose(means, np.arange(FILES) % 7, rtol=1e-12), f"the means of {FILES} files are wrong")
    job = next(csv.DictReader(output(FLUXSCOPE, "jobs", "list").splitlines()))
    note(f"{name}: {FILES} files in {job['parts']} parts")
    return Row(f"{name}_{FILES}_files", ours, local, 0)


def measure(inputs: Path) -> None:
    profiles = json.loads(Path(os.environ["XDG_CONFIG_HOME"], "fluxscope/profiles.json").read_text())
    few_days, days = write_days(inputs / "few_days", 64), write_days(inputs / "small_days", FILES)
    for profile in profiles["clusters"]:
        for row in [*overheads(profile, few_days), many_files(profile["name"], days)]:
            print(json.dumps(vars(row)))


def rows(inputs: Path) -> list[Row]:
    lines = output(PROGRAMS / "engines_benchmark", sys.executable, __file__, inputs).splitlines()
    return [Row(**json.loads(line)) for line in lines]


if __name__ == "__main__":
    measure(Path(sys.argv[1]))
