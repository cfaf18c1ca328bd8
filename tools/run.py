"""Run an example, the tests or the benchmarks. Sets up all that they need in a cache."""

import argparse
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
    parser.add_argument("job", choices=["example", "test", "script"])
    parser.add_argument(
        "arguments",
        nargs=argparse.REMAINDER,
        help="example: its name; test: pytest's arguments, to run only those in Blender; "
        "script: a file to run in Blender, and its arguments",
    )
    options = parser.parse_args()
    host, arguments = blender(options.blender), options.arguments
    if options.job == "example":
        name = arguments[0] if arguments else "turn_and_read"
        host.run(ROOT / "examples" / f"{name}.py")
    elif options.job == "script":
        host.run(*arguments)
    else:
        if not arguments:
            subprocess.run([dev_python(), "-m", "pytest", "-q"], cwd=ROOT, check=True)
        host.pytest(*(arguments or ["-q", ROOT / "tests" / "blender"]))


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)
