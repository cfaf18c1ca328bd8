"""Find or fetch a Blender, and make the Python environments that the tools need."""

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from ctypes.util import find_library
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("GIMBAL_KIT_CACHE", Path.home() / ".cache" / "gimbal-kit"))
OLDEST_BLENDER = (4, 2)
MAC_BLENDER = "Applications/Blender.app/Contents/MacOS/Blender"
# Below Program Files, as Blender's installer and Steam leave them.
WINDOWS_BLENDERS = (
    "Blender Foundation/Blender*/blender.exe",
    "Steam/steamapps/common/Blender/blender.exe",
)
DEBIAN_PACKAGES = (
    "blender,libgl1,libegl1,libgl1-mesa-dri,python3-numpy,python3-requests,python3-cattr"
)
WHEEL_LIBRARIES = {
    "GL": 1,
    "SM": 6,
    "Xfixes": 3,
    "Xi": 6,
    "Xrender": 1,
    "Xxf86vm": 1,
    "xkbcommon": 0,
}


@dataclass
class Blender:
    """The command that starts an executable, or a Python that has the bpy wheel."""

    command: list[str]
    is_wheel: bool = False

    def run(self, script: str | Path, *arguments: str | Path) -> None:
        """Run a script in the background, with the checkout importable as `gimbal_kit`."""
        options = ["-b", "--factory-startup", "--python-exit-code", "1", "-P"]
        start = self.command if self.is_wheel else self.command + options
        with tempfile.TemporaryDirectory() as settings:
            subprocess.run(
                [*start, ROOT / "tools" / "launch.py", "--", script, *arguments],
                env=os.environ | {"BLENDER_USER_RESOURCES": settings},
                check=True,
            )

    def pytest(self, *arguments: str | Path) -> None:
        # pytest is pure Python, so one copy serves whichever Python the Blender has.
        site = CACHE / "pytest"
        if not site.exists():
            _call(dev_python(), "-m", "pip", "install", "-q", "--target", site, "pytest")
        self.run(ROOT / "tools" / "pytest_in_blender.py", site, *arguments)


def blender(which: str | None = None, *, executable: bool = False) -> Blender:
    """The wheel has no window and no command line, so `executable` passes it over."""
    has_wheel = sys.platform != "linux" or platform.machine() == "x86_64"
    which = which or installed_blender() or ("wheel" if has_wheel and not executable else "trixie")
    if which == "wheel":
        _install_wheel_libraries()
        return Blender(_wheel_command(), is_wheel=True)
    return Blender(_debian_command(which) if which in ("trixie", "sid") else [which])


def dev_python() -> Path:
    return python_with("dev", *(ROOT / "tools" / "requirements.txt").read_text().split())


def python_with(name: str, *requirements: str) -> Path:
    """The interpreter of a cached virtual environment that has these packages."""
    folder = CACHE / f"{name}-{sys.version_info.major}.{sys.version_info.minor}"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamp = folder / "requirements.txt"
    wanted = "\n".join(requirements)
    if not stamp.exists() or stamp.read_text() != wanted:
        _call(sys.executable, "-m", "venv", "--clear", folder)
        _call(python, "-m", "pip", "install", "-q", *requirements)
        stamp.write_text(wanted)
    return python


def node_folder(package_file: Path) -> Path:
    """A cached folder in which Node.js finds the packages that this package.json lists."""
    require_commands(node="nodejs", npm="npm")
    folder = CACHE / "node"
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(package_file, folder)
    # On Windows npm is a batch file, which only its full path starts.
    subprocess.run(
        [shutil.which("npm"), "install", "--silent", "--no-audit"], cwd=folder, check=True
    )
    return folder


def installed_blender() -> str | None:
    """The Blender on the PATH if it is new enough, or else the newest in the usual folders."""
    on_path = shutil.which("blender")
    if on_path and _version(on_path) >= OLDEST_BLENDER:
        return on_path
    paths = [Path("/") / MAC_BLENDER, Path.home() / MAC_BLENDER]
    for folder in filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)"))):
        for pattern in WINDOWS_BLENDERS:
            paths += Path(folder).glob(pattern)
    found = [(_version(path), str(path)) for path in paths if path.is_file()]
    version, newest = max(found, default=((), None))
    return newest if version >= OLDEST_BLENDER else None


def wheel_pythons() -> list[str]:
    """The Pythons that bpy is built for here, oldest first. Blender 5 dropped Intel Macs."""
    is_intel_mac = sys.platform == "darwin" and platform.machine() == "x86_64"
    return ["3.11"] if is_intel_mac else ["3.11", "3.13"]


def require_commands(**package_of_command: str) -> None:
    _apt_install(
        [package for name, package in package_of_command.items() if not shutil.which(name)]
    )


def _install_wheel_libraries() -> None:
    """On Linux the wheel links to these, though it opens no window."""
    if sys.platform == "linux":
        missing = [name for name in WHEEL_LIBRARIES if not find_library(name)]
        _apt_install([f"lib{name.lower()}{WHEEL_LIBRARIES[name]}" for name in missing])


def _apt_install(packages: list[str]) -> None:
    if packages and not shutil.which("apt-get"):
        sys.exit(f"Install {', '.join(packages)}; or give a Blender 4.2 or newer with --blender.")
    if packages:
        _call_as_root("apt-get", "update", "-qq")
        _call_as_root("apt-get", "install", "-y", "-qq", *packages)


def _version(executable: str | Path) -> tuple[int, ...]:
    output = subprocess.run([executable, "--version"], capture_output=True, text=True).stdout
    version = re.search(r"Blender (\d+)\.(\d+)", output)
    return tuple(map(int, version.groups())) if version else ()


def _wheel_command() -> list[str]:
    pythons = wheel_pythons()
    if f"{sys.version_info.major}.{sys.version_info.minor}" in pythons:
        return [str(python_with("wheel", "bpy"))]
    # uv finds or downloads a Python that has the wheel.
    uv = [str(python_with("uv", "uv")), "-m", "uv"]
    return [*uv, "run", "--no-project", "--python", pythons[-1], "--with", "bpy", "python"]


def _debian_command(suite: str) -> list[str]:
    """Debian's Blender, from a root of its own so that the host's packages stay as they are."""
    require_commands(mmdebstrap="mmdebstrap", bwrap="bubblewrap")
    root = CACHE / suite
    if not root.exists():
        print(f"Fetching Blender from Debian {suite} into {root} (1.3 GB, once)", flush=True)
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = tempfile.mkdtemp(prefix=f"{suite}-partial-", dir=CACHE)
        apt_settings = subprocess.check_output(["apt-config", "dump"], text=True)
        network = re.findall(r"^Acquire::(?:Check-|https?::Proxy).*", apt_settings, re.MULTILINE)
        options = [f"--include={DEBIAN_PACKAGES}", *(f"--aptopt={line}" for line in network)]
        _call_as_root("mmdebstrap", "--quiet", "--variant=apt", *options, suite, partial)
        _call_as_root("mv", partial, root)
    mounts = ["--ro-bind", f"{root}/usr", "/usr", "--ro-bind", f"{root}/etc", "/etc"]
    sandbox = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/", *mounts]
    return [*sandbox, "--setenv", "PATH", "/usr/bin", "blender"]


def _call(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def _call_as_root(*command: str | Path) -> None:
    _call(*(["sudo"] if os.geteuid() else []), *command)
