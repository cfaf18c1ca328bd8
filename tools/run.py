"""Run an example, the tests or the benchmarks. Sets up all that they need in a cache."""

import argparse
import os
import subprocess
import sys

from environment import ROOT, blender, dev_python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--blender",
        metavar="WHICH",
        help="a Blender executable, 'wheel', or Debian's build from 'trixie' or 'sid' (default: "
        "yours if it is 4.2 or newer, else the wheel, else trixie's)",
    )
    parser.add_argument("job", choices=["example", "test", "test-window", "bench", "script"])
    parser.add_argument(
        "arguments",
        nargs=argparse.REMAINDER,
        help="example: its name; test: pytest's arguments, to run only those in Blender; "
        "script: a file to run in Blender, and its arguments",
    )
    options = parser.parse_args()
    which, arguments = options.blender, options.arguments
    match options.job:
        case "example":
            blender(which).run(ROOT / "examples" / f"{(arguments or ['turn_and_read'])[0]}.py")
        case "script":
            blender(which).run(*arguments)
        case "test":
            if not arguments:
                dev("-m", "pytest", "-q")
            blender(which).pytest(*(arguments or ["-q", ROOT / "tests" / "blender"]))
        case "test-window":
            os.environ["GIMBAL_KIT_BLENDER"] = which or ""
            dev("-m", "pytest", "-q", "tests/window", *arguments)
        case "bench":
            dev("tools/launch.py", "--", "benchmarks/bench_core.py")
            blender(which).run(ROOT / "benchmarks" / "bench_blender.py")
            dev("benchmarks/bench_window.py", which or "")


def dev(*arguments: str) -> None:
    subprocess.run([dev_python(), *arguments], cwd=ROOT, check=True)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)
