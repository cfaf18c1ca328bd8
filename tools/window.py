"""A real Blender window under Xvfb, to type and click in. For the window tests and screenshots."""

import os
import subprocess
import tempfile
import time
from contextlib import ExitStack
from multiprocessing.connection import Client
from pathlib import Path
from typing import Any

from environment import ROOT, blender, require_commands


class Window:
    def __init__(self, which: str | None, width: int = 1400, height: int = 1000) -> None:
        require_commands(Xvfb="xvfb", xdotool="xdotool", mogrify="imagemagick")
        self.height = height
        self._stack = ExitStack()
        folder = Path(self._stack.enter_context(tempfile.TemporaryDirectory()))
        self._log = folder / "log"
        address = str(folder / "socket")
        screen = [
            "Xvfb",
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-screen",
            "0",
            f"{width}x{height}x24",
        ]
        display = self._start(
            screen, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ).stdout.readline()
        self._env = os.environ | {
            "DISPLAY": f":{int(display)}",
            "BLENDER_USER_RESOURCES": str(folder),
            "PYTHONUNBUFFERED": "1",
        }
        options = ["--factory-startup", "-p", "0", "0", str(width), str(height), "-P"]
        scripts = [ROOT / "tools" / "launch.py", "--", ROOT / "tools" / "window_host.py", address]
        command = [*blender(which, executable=True).command, *options, *scripts]
        log = self._stack.enter_context(self._log.open("w"))
        process = self._start(command, env=self._env, stdout=log, stderr=subprocess.STDOUT)
        deadline = time.monotonic() + 180
        while not os.path.exists(address):
            if process.poll() is not None or time.monotonic() > deadline:
                output = self.output
                self.close()
                raise RuntimeError(f"Blender opened no window:\n{output}")
            time.sleep(0.1)
        self._connection = Client(address)
        self.move(width // 3, height // 2)

    @property
    def output(self) -> str:
        return self._log.read_text()

    def close(self) -> None:
        self._stack.close()

    def run(self, code: str) -> Any:
        """Run code in the 3D Viewport's context. An expression's value comes back."""
        self._connection.send(code)
        if not self._connection.poll(120):
            raise TimeoutError(f"{code}\n{self.output}")
        failure, value = self._connection.recv()
        if failure:
            raise RuntimeError(failure)
        return value

    def settle(self) -> None:
        """Each round trip waits for one pass of Blender's loop: events, timers and a redraw."""
        time.sleep(0.05)
        for _ in range(3):
            self.run("None")

    def do(self, code: str) -> None:
        self.run(code)
        self.run("area().tag_redraw()")
        self.settle()

    def input(self, *arguments: object) -> None:
        subprocess.run(["xdotool", *map(str, arguments)], env=self._env, check=True)
        self.settle()

    def move(self, x: float, y: float) -> None:
        """In Blender's window coordinates, which start at the bottom."""
        self.input("mousemove", round(x), self.height - 1 - round(y))

    def open_sidebar(self) -> None:
        if not self.run("area().spaces[0].show_region_ui"):
            self.input("key", "n")
        self.do("region('UI').active_panel_category = 'Gimbal'")

    def screenshot(self, path: Path, *options: str) -> None:
        time.sleep(0.5)
        self.settle()
        subprocess.run(["import", "-window", "root", *options, path], env=self._env, check=True)

    def _start(self, command: list[str | Path], **options: Any) -> subprocess.Popen[bytes]:
        process = self._stack.enter_context(subprocess.Popen(command, **options))
        self._stack.callback(process.terminate)
        return process
