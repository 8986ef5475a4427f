"""Finds a Chrome, Chromium or Edge that is already on the machine."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

_COMMANDS = ("google-chrome-stable", "google-chrome", "chromium", "chromium-browser", "microsoft-edge", "chrome")
_MACOS_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_FILES = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)


def find_browser(downloaded: str) -> Path | None:
    """`downloaded` is where the library would have put its own build, which suits it best."""
    return next((path for path in (Path(downloaded), *_usual_places(sys.platform)) if path.is_file()), None)


def _usual_places(platform: str) -> Iterator[Path]:
    if platform == "darwin":
        folders = (Path("/Applications"), Path.home() / "Applications")
        yield from (folder / f"{app}.app/Contents/MacOS/{app}" for app in _MACOS_APPS for folder in folders)
    elif platform == "win32":
        roots = [os.environ.get(name) for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")]
        yield from (Path(root, file) for file in _WINDOWS_FILES for root in roots if root)
        return  # A search of PATH would begin in the working directory.
    yield from (Path(found) for command in _COMMANDS if (found := shutil.which(command)))
