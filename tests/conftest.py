import runpy
import sys
from pathlib import Path

if "gimbal_kit" not in sys.modules:
    runpy.run_path(str(Path(__file__).parents[1] / "tools" / "launch.py"))["name_the_checkout"]()
