"""Times Fluxscope beside its peers, and prints name,ours,peer,ratio,goal.

Times are in seconds, and a ratio above 1 means that Fluxscope is faster.
"""

import argparse
import importlib

from harness import HERE, ROOT, note
from workloads import write_ocean, write_surface


def main() -> None:
    names = sorted(path.stem.removesuffix("_row") for path in HERE.glob("*_row.py"))
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("name", nargs="?", choices=names, help="one benchmark (default: all)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of horizontal cells")
    parser.add_argument(
        "--inputs", type=lambda text: ROOT / text, help="a folder with surface.nc and ocean.nc"
    )
    args = parser.parse_args()

    inputs = args.inputs or ROOT / f"build/bench/seed{args.seed}-scale{args.scale:g}"
    inputs.mkdir(parents=True, exist_ok=True)
    for name, write in (("surface.nc", write_surface), ("ocean.nc", write_ocean)):
        if not (inputs / name).exists():
            note(f"writing {inputs / name}")
            write(inputs / "part.nc", args.seed, args.scale)
            (inputs / "part.nc").rename(inputs / name)

    print("name,ours,peer,ratio,goal")
    for name in [args.name] if args.name else names:
        for row in importlib.import_module(f"{name}_row").rows(inputs):
            print(
                f"{row.name},{row.ours:.4g},{row.peer:.4g},{row.peer / row.ours:.2f},{row.goal}",
                flush=True,
            )


if __name__ == "__main__":
    main()
