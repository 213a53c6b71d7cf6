"""Hands the parts of a Fluxscope job, and then its merge, to Spark's executors.

Usage: spark-submit spark_driver.py ATTEMPT_FOLDER [PART...]
"""

import subprocess
import sys
from functools import partial
from pathlib import Path

from pyspark import SparkContext


def run(script: str, part: str) -> str:
    """Returns why the script could not start fluxscope, which reports its other faults itself."""
    shell = script.splitlines()[0].removeprefix("#!").split()
    ended = subprocess.run([*shell, "-c", script, "bash", part], stderr=subprocess.PIPE, check=False)
    words = ended.stderr.decode(errors="replace").strip()
    if ended.returncode < 0:  # Spark then tries it again
        raise RuntimeError(f"part {part} was killed by signal {-ended.returncode}. {words}")
    return words.rpartition("\n")[2] if ended.returncode > 1 else ""


def main(folder: Path, parts: list[str]) -> None:
    work = partial(run, (folder / "script.sh").read_text(encoding="utf-8"))
    with SparkContext() as spark:
        spark.setLogLevel("WARN")
        for stage in filter(None, [parts, ["merge"]]):
            for fault in filter(None, spark.parallelize(stage, len(stage)).map(work).collect()):
                (folder / "unstarted").write_text(
                    f"the executors cannot run fluxscope: {fault}", encoding="utf-8"
                )
                sys.exit(1)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
