"""Find a real Chromium, installing Debian's where that is possible."""

import os
import shutil

from tests.support.debian import install_debian_packages

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
MISSING = (
    "the console's tests need Chromium or Chrome on PATH as one of "
    f"{', '.join(NAMES)}; on Debian: sudo apt-get install chromium"
)


def find_chromium():
    return next(filter(None, map(shutil.which, NAMES)), None)


def install_chromium():
    if not find_chromium() and os.geteuid() == 0 and shutil.which("apt-get"):
        install_debian_packages("chromium")
