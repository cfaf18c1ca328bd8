"""Run an example, the tests or the benchmarks. Sets up all that they need in a cache.

Start it with Python 3.11 or newer: `python3 tools/run.py`, or on Windows `py tools/run.py`.
"""

import argparse
import os
import re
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
  test-peers          check presets and positions in three.js, OpenCV, MuJoCo and RoboDK
  test-oldest-numpy   the core's tests on numpy 1.24
  lint                ruff and pyright
  bench [AREA...]     print the tables of docs/figures.md, from benchmarks/bench_AREA.py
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
    which = options.blender
    arguments = options.arguments
    os.environ["GIMBAL_KIT_BLENDER"] = which  # for tests that start Blender themselves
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
        case "test-window", _:
            run_python(dev_python(), "-m", "pytest", "-q", "tests/window", *arguments)
        case "test-install", _:
            run_python(dev_python(), "-m", "pytest", "-q", "tests/install", *arguments)
        case "test-peers", _:
            requirements = (ROOT / "tests" / "peers" / "requirements.txt").read_text().split()
            peers = python_with("peers", *requirements)
            run_python(peers, "-m", "pytest", "-q", "tests/peers", *arguments)
        case "test-oldest-numpy", []:
            oldest = python_with("oldest", "numpy==1.24.*", "scipy", "pytest")
            run_python(oldest, "-m", "pytest", "-q", "tests/core")
        case "lint", []:
            run_python(dev_python(), "-m", "ruff", "check")
            run_python(dev_python(), "-m", "ruff", "format", "--check")
            run_python(dev_python(), "-m", "pyright", "--pythonpath", dev_python())
        case "bench", _:
            for area in arguments or ["*"]:
                scripts = sorted((ROOT / "benchmarks").glob(f"bench_{area}.py"))
                if not scripts:
                    parser.error(f"there is no benchmarks/bench_{area}.py")
                for script in scripts:
                    run_benchmark(script, which)
        case _:
            parser.error("no such job, or not with these arguments; see --help")


def run_benchmark(script: Path, which: str) -> None:
    """What a benchmark imports tells where it runs."""
    imported = re.findall(r"^(?:from|import) (\w+)", script.read_text("utf-8"), re.MULTILINE)
    if "window" in imported:
        run_python(dev_python(), script, which)
    elif "bpy" in imported or "in_blender" in imported:
        blender(which).run(script)
    else:
        run_python(dev_python(), "tools/launch.py", "--", script)


def run_python(python: Path, *arguments: str | Path) -> None:
    subprocess.run([python, *arguments], cwd=ROOT, check=True)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)
