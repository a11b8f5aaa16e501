"""This machine's Chromium."""

import os
import shutil

# The headless shell loads a page for under half the CPU time of the whole browser.
NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]


def find_chromium():
    return next(filter(None, map(shutil.which, [os.environ.get("CHROMIUM", ""), *NAMES])), None)
