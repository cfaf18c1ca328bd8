"""How the tools find a Blender on other systems, tried with their folders on this one."""

import os
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[2] / "tools"))

import environment


def install(path, version):
    path.parent.mkdir(parents=True)
    path.write_text(f"#!/bin/sh\necho Blender {version}.1\n")
    path.chmod(0o755)
    return str(path)


@pytest.mark.skipif(os.name == "nt", reason="the stand-ins are shell scripts")
def test_the_newest_blender_in_windows_folders_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr(environment, "MAC_BLENDER", "nowhere")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PROGRAMFILES", str(tmp_path))
    monkeypatch.setenv("PROGRAMFILES(X86)", str(tmp_path / "x86"))
    installed = tmp_path / "Blender Foundation"

    install(tmp_path / "bin" / "blender", "3.4")
    install(installed / "Blender 3.6" / "blender.exe", "3.6")
    assert environment.installed_blender() is None

    install(installed / "Blender 4.2" / "blender.exe", "4.2")
    newest = install(installed / "Blender 4.10" / "blender.exe", "4.10")
    assert environment.installed_blender() == newest

    steam = install(tmp_path / "x86/Steam/steamapps/common/Blender/blender.exe", "5.0")
    assert environment.installed_blender() == steam


@pytest.mark.parametrize(("machine", "newest"), [("x86_64", "3.11"), ("arm64", "3.13")])
def test_an_intel_mac_gets_the_wheel_for_python_3_11(machine, newest, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(environment.platform, "machine", lambda: machine)
    assert environment.wheel_pythons()[-1] == newest
