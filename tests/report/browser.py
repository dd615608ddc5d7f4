"""Headless Chromium, for local files only."""

import os
import shutil
from contextlib import contextmanager

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@contextmanager
def chromium():
    """The browser that the variable CHROMIUM names, or else the one on PATH."""
    from playwright.sync_api import sync_playwright

    names = [os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, filter(None, names))), None)
    if path is None:
        raise RuntimeError("Install chromium, or set CHROMIUM to its path.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)
