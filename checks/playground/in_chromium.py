"""Serves the built page from the first folder, tries it in Chromium, and writes screenshots to the second."""

import functools
import http.server
import shutil
import sys
import threading
from pathlib import Path

from playwright.sync_api import sync_playwright

SITE, PICTURES = (Path(name).resolve() for name in sys.argv[1:])
# The page is one canvas, so its controls are found by their places.
RETRO_TAB = 305, 14
PAUSE = {390: (50, 202), 768: (50, 170), 1280: (370, 85)}
# To the end of either half.
SWIPES = {390: 2, 768: 1, 1280: 0}


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Visit:
    def __init__(self, browser, url, width=390, prepare=lambda page: None):
        self.width, self.is_touch = width, width < 1000
        size = dict(width=width, height=844 if width < 500 else 1024 if self.is_touch else 800)
        context = browser.new_context(viewport=size, device_scale_factor=2, has_touch=self.is_touch, is_mobile=self.is_touch)
        self.page = context.new_page()
        self.protocol = context.new_cdp_session(self.page)
        prepare(self.page)
        self.page.goto(url)
        self.page.wait_for_selector("canvas:not([data-notice=loading])", state="attached")
        self.settle()

    def settle(self, milliseconds=1000):
        self.page.wait_for_timeout(milliseconds)

    def notice(self):
        return " ".join(self.page.locator("p:visible").all_inner_texts())

    def tap(self, x, y):
        (self.page.touchscreen.tap if self.is_touch else self.page.mouse.click)(x, y)
        self.settle()

    def touch(self, *paths):
        """Moves a finger from the start of each path to its end."""
        for step in range(11):
            at = lambda start, end: start + (end - start) * step / 10
            points = [dict(x=at(x0, x1), y=at(y0, y1), id=finger) for finger, (x0, y0, x1, y1) in enumerate(paths)]
            self.protocol.send("Input.dispatchTouchEvent", dict(type="touchMove" if step else "touchStart", touchPoints=points))
            self.settle(60)
        self.settle(300)
        self.protocol.send("Input.dispatchTouchEvent", dict(type="touchEnd", touchPoints=[]))
        self.settle()

    def picture(self, name):
        return self.page.screenshot(path=PICTURES / f"{self.width}-{name}.png", scale="css")

    def scroll_through(self, name):
        before = self.picture(name)
        for part in range(1, 1 + SWIPES[self.width]):
            self.touch((self.width - 50, 800, self.width - 50, 150))
            after = self.picture(f"{name}-{part}")
            assert after != before, f"a finger does not scroll {name} at {self.width}"
            before = after


def screens(browser, url):
    for width in 390, 768, 1280:
        visit = Visit(browser, url, width)
        assert visit.notice() == "" and visit.page.evaluate("innerWidth") == width
        visit.scroll_through("plane")
        visit.tap(*RETRO_TAB)
        visit.tap(*PAUSE[width])
        visit.scroll_through("retro")
        visit.page.close()
    visit = Visit(browser, url)
    visit.touch((180, 120, 60, 120), (210, 120, 330, 120))
    assert visit.page.evaluate("visualViewport.scale") > 1.5, "a pinch does not zoom"


def failures(browser, url):
    def expect(visit, words):
        assert words in visit.notice(), f"{visit.notice()!r} lacks {words!r}"

    for pattern, answer in ("**/*.wasm", lambda route: route.abort()), ("**/*.js", lambda route: route.fulfill(status=404)):
        expect(Visit(browser, url, prepare=lambda page: page.route(pattern, answer)), "could not be downloaded")
    expect(Visit(browser, (SITE / "index.html").as_uri()), "from a file")
    without_webgl = "HTMLCanvasElement.prototype.getContext = () => null"
    expect(Visit(browser, url, prepare=lambda page: page.add_init_script(without_webgl)), "needs WebGL")
    visit = Visit(browser, url)
    visit.page.evaluate("canvas.getContext('webgl2').getExtension('WEBGL_lose_context').loseContext()")
    visit.settle()
    expect(visit, "taken away")


if __name__ == "__main__":
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=SITE))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        flags = ["--enable-unsafe-swiftshader", "--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for check in screens, failures:
            check(browser, f"http://127.0.0.1:{server.server_port}/")
    print(f"the page works in Chromium; the screenshots are in {PICTURES}")
