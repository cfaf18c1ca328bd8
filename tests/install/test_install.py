"""Install as users do, outside the checkout, and use the result."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[2] / "tools"))

from environment import ROOT, blender

SHIPPED = {
    *("core", "operators", "scene", "state", "ui"),
    *("__init__.py", "api.py", "cli.py", "registration.py"),
    *("blender_manifest.toml", "py.typed", "CHANGELOG.md", "LICENSE", "README.md"),
}
TURN_THE_CUBE = """
import bpy
bpy.ops.gimbal_kit.rotate_about_axis(axis=(0, 0, 1), angle=0.5)
print("Z is", round(api.read_euler(bpy.context.object).xyz[2], 5))
"""


@pytest.fixture
def run(tmp_path):
    def run(*command, check=True):
        environment = os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path / "user")}
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    (tmp_path / "user").mkdir()
    return run


@pytest.fixture
def executable():
    return blender(os.environ.get("GIMBAL_KIT_BLENDER"), executable=True).command


@pytest.mark.parametrize("made_by", ["blender", "git"])
def test_the_zip_installs_and_works(run, executable, tmp_path, made_by):
    archive = tmp_path / "gimbal_kit.zip"
    if made_by == "git":  # as a code host's download button makes it
        run("git", "-C", ROOT, "archive", "--prefix=gimbal-kit-main/", "-o", archive, "HEAD")
    else:
        build = ["build", "--source-dir", ROOT, "--output-filepath", archive]
        run(*executable, "-c", "extension", *build)
        assert {name.split("/")[0] for name in zipfile.ZipFile(archive).namelist()} == SHIPPED
    run(*executable, "-c", "extension", "install-file", "-r", "user_default", "-e", archive)

    script = f"from bl_ext.user_default.gimbal_kit import api{TURN_THE_CUBE}"
    script += f"bpy.ops.wm.save_as_mainfile(filepath={str(tmp_path / 'shot.blend')!r})"
    done = run(*executable, "-b", "--python-exit-code", "1", "--python-expr", script)
    assert "Z is 0.5" in done.stdout

    command = [*executable, "-b", "shot.blend", "-c", "gimbal_kit"]
    assert "Z 28.6478" in run(*command, "angles", "--object", "Cube").stdout
    assert "convert" in run(*command, "--help").stdout
    failed = run(*command, "angles", "--object", "Nobody", check=False)
    assert failed.returncode == 1
    assert "gimbal_kit: There is no object named 'Nobody'" in failed.stderr


def test_pip_installs_from_a_git_url(run, executable, tmp_path):
    site = tmp_path / "site"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "-t", site, f"git+{ROOT.as_uri()}")
    start = f"import sys; sys.path.insert(0, {str(site)!r})\n"

    script = "from gimbal_kit import core; print(core.matrix_from_euler((0, 0, 0)).trace())"
    assert run(sys.executable, "-c", start + script).stdout == "3.0\n"

    script = f"import gimbal_kit; gimbal_kit.register(); from gimbal_kit import api{TURN_THE_CUBE}"
    done = run(*executable, "-b", "--python-exit-code", "1", "--python-expr", start + script)
    assert "Z is 0.5" in done.stdout
