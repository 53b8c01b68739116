"""The browsers that the system has, driven by Playwright."""

import contextlib
import shutil

import pytest
from playwright.sync_api import sync_playwright

PROGRAMS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox-esr", "firefox")}


@contextlib.contextmanager
def opened(name):
    path = next(filter(None, map(shutil.which, PROGRAMS[name])), None)
    if path is None:
        pytest.skip(f"needs {name} on the PATH")
    channel = "moz-firefox" if name == "firefox" else None  # Mozilla's own build, and not Playwright's
    with sync_playwright() as playwright:
        yield getattr(playwright, name).launch(executable_path=path, channel=channel)
