import ast
import re
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
MAY_IMPORT = {
    "core": {"core"},
    "scene": {"core", "scene"},
    "state": {"core", "scene", "state"},
    "operators": {"core", "scene", "state", "operators"},
    "ui": {"core", "scene", "state", "operators", "ui"},
}


def imports(file):
    """The top-level name of each import, and whether it is one of the project's."""
    package = file.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((alias.name.split(".")[0], False) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else ()
            yield (*base, *(node.module or node.names[0].name).split("."))[0], bool(node.level)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_point_one_way(layer):
    found = {entry for file in (ROOT / layer).rglob("*.py") for entry in imports(file)}
    assert {name for name, is_ours in found if is_ours} == MAY_IMPORT[layer]
    if layer == "core":
        assert {name for name, is_ours in found if not is_ours} - sys.stdlib_module_names == {
            "numpy"
        }


@pytest.mark.parametrize("file", ["api.py", "cli.py"])
def test_scripts_do_not_reach_the_panels_state(file):
    assert {name for name, is_ours in imports(ROOT / file) if is_ours} <= {"core", "scene", "api"}


@pytest.mark.parametrize("word", [r"bpy\.ops", r"bpy\.props", r"\bContext\b"])
def test_scene_code_works_on_explicit_targets(word):
    files = (ROOT / "scene").rglob("*.py")
    assert [file for file in files if re.search(word, file.read_text("utf-8"))] == []


def test_scene_has_few_loose_modules():
    assert len(list((ROOT / "scene").glob("[!_]*.py"))) <= 15


def test_every_package_is_listed_for_pip():
    folders = [file.parent for layer in MAY_IMPORT for file in (ROOT / layer).rglob("__init__.py")]
    names = {
        ".".join(("gimbal_kit", *folder.relative_to(ROOT).parts)) for folder in [ROOT, *folders]
    }
    assert set(PROJECT["tool"]["setuptools"]["packages"]) == names


def test_the_versions_agree():
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text())
    assert manifest["version"] == PROJECT["project"]["version"]
