"""`launch.py -- SCRIPT ARGUMENT...` runs a script with this checkout importable as `gimbal_kit`."""

import importlib.util
import runpy
import sys
from pathlib import Path


def name_the_checkout() -> None:
    root = Path(__file__).resolve().parents[1]
    spec = importlib.util.spec_from_file_location("gimbal_kit", root / "__init__.py")
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])


if __name__ == "__main__":
    name_the_checkout()
    sys.argv = sys.argv[sys.argv.index("--") + 1 :]
    sys.path.insert(0, str(Path(sys.argv[0]).resolve().parent))
    runpy.run_path(sys.argv[0], run_name="__main__")
