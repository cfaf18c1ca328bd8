"""Run an example, the tests or the benchmarks. Sets up all that they need in a cache."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from environment import ROOT, blender, dev_python, python_with

JOBS = """jobs:
  example [NAME]      run a script from examples/
  script FILE         run a file in Blender, with this checkout as gimbal_kit
  test [ARGUMENTS]    all tests without a window; with pytest's arguments, only those, in Blender
  test-window         drive a real window under Xvfb
  test-install        install the zip, and the last commit with pip, and use them
  test-oldest-numpy   the core's tests on numpy 1.24
  lint                ruff and pyright
  bench               print the tables of docs/figures.md
"""


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=JOBS, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--blender",
        metavar="WHICH",
        default="",
        help="a Blender executable, 'wheel', or Debian's build from 'trixie' or 'sid' (default: "
        "yours if it is 4.2 or newer, else the wheel, else trixie's)",
    )
    parser.add_argument("job")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    which, arguments = options.blender, options.arguments
    match options.job, arguments:
        case "example", _:
            name, *rest = arguments or ["turn_and_read"]
            blender(which).run(ROOT / "examples" / f"{name}.py", *rest)
        case "script", [_, *_]:
            blender(which).run(*arguments)
        case "test", []:
            run_python(dev_python(), "-m", "pytest", "-q")
            blender(which).pytest("-q", ROOT / "tests" / "blender")
        case "test", _:
            blender(which).pytest(*arguments)
        case ("test-window" | "test-install") as job, _:
            os.environ["GIMBAL_KIT_BLENDER"] = which
            run_python(dev_python(), "-m", "pytest", "-q", job.replace("-", "s/"), *arguments)
        case "test-oldest-numpy", []:
            oldest = python_with("oldest", "numpy==1.24.*", "scipy", "pytest")
            run_python(oldest, "-m", "pytest", "-q", "tests/core")
        case "lint", []:
            run_python(dev_python(), "-m", "ruff", "check")
            run_python(dev_python(), "-m", "ruff", "format", "--check")
            run_python(dev_python(), "-m", "pyright", "--pythonpath", dev_python())
        case "bench", []:
            run_python(dev_python(), "tools/launch.py", "--", "benchmarks/bench_core.py")
            blender(which).run(ROOT / "benchmarks" / "bench_blender.py")
            run_python(dev_python(), "benchmarks/bench_window.py", which)
        case _:
            parser.error("no such job, or not with these arguments; see --help")


def run_python(python: Path, *arguments: str | Path) -> None:
    subprocess.run([python, *arguments], cwd=ROOT, check=True)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)
