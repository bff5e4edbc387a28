"""Headless Chromium, from Debian's packages."""

import os

from selenium import webdriver

CHROMIUM_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync"
)


def open_browser() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    # Chromium's sandbox refuses to run as root.
    for flag in CHROMIUM_FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService("/usr/bin/chromedriver"))
