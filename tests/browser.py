"""Headless Chromium, which may reach only the page that is being tested."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

_OFFLINE = ("quic", "background-networking", "component-update", "sync", "gpu")


@contextmanager
def chromium():
    program = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    assert program, "Chromium is not installed; `make test-services` installs it"
    with sync_playwright() as playwright:
        flags = [f"--disable-{name}" for name in _OFFLINE]
        browser = playwright.chromium.launch(executable_path=program, args=flags)
        yield browser
        browser.close()


def new_page(browser, origin, size=(1280, 800)):
    """Label Studio's /heidi-tips would have the server call another host."""
    context = browser.new_context(viewport=dict(zip(("width", "height"), size, strict=True)))
    context.set_default_timeout(60_000)
    context.route(
        lambda url: not url.startswith(origin) or "heidi-tips" in url, lambda r: r.abort()
    )
    return context.new_page()


def sign_up(browser, served, email):
    page = new_page(browser, served.url)
    page.goto(served.invitation)
    page.fill("#email", email)
    page.fill("#password", "a long enough password")
    page.select_option("select[name=how_find_us]", index=1)
    page.keyboard.press("Tab")
    page.click("button[type=submit]")
    page.wait_for_url(lambda url: "signup" not in url)
    return page
