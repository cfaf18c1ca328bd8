"""`pytest_in_blender.py SITE ARGUMENT...` runs the pytest that is in the folder SITE."""

import os
import sys

import bpy

sys.path.insert(0, sys.argv[1])
os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"

import pytest

print(f"Testing in Blender {bpy.app.version_string}")
sys.exit(int(pytest.main(sys.argv[2:])))
