"""Serves the app on loopback and drives it in Chromium."""

import re
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest

from benchmarks.serving import ROOT, chromium, chromium_path, free_port, serve

__all__ = ["HOSTILE", "ROOT", "Tab", "chromium", "free_port", "serve"]

# Names that Markdown, HTML, Plotly or a spreadsheet would each take for something else.
HOSTILE = ["<b id=markup>x</b>", "__id__", "=1+1", "![markup](markup.png)", "a*b*c $x$ :smile:"]
_MARKUP = "#markup, img[src*=markup], a[href*=markup]"
_PATIENCE = 180_000  # Milliseconds. A first job may have to compile, on a busy machine.
_SETTLED = """() => document.querySelector('[data-testid=stApp]')
    ?.getAttribute('data-test-script-state') === 'notRunning'
    && document.querySelector('[data-testid=stMain] h1, [data-testid=stException]')
    && !document.querySelector(`[data-testid=stSkeleton], [data-testid=stSpinner],
        [data-testid=stMain] [data-stale=true]`)
    && ![...document.querySelectorAll('[data-testid=stProgress]')]
        .some(bar => /%\\)|in the queue/.test(bar.innerText))"""


class Tab:
    """One new visitor with one page open."""

    def __init__(self, browser, url, name="", dark=False, **query):
        self.url = url
        self.context = browser.new_context(
            viewport={"width": 1366, "height": 768}, color_scheme="dark" if dark else "light"
        )
        self.context.set_default_timeout(_PATIENCE / 3)
        self.page = self.context.new_page()
        self.strays = []
        self.page.on("request", self._note_request)
        self.open(name, **query)

    @property
    def text(self):
        return self.page.get_by_test_id("stMain").inner_text()

    def open(self, name="", **query):
        self.page.goto(f"{self.url}/{name}" + (f"?{urlencode(query)}" if query else ""))
        return self.settle()

    def settle(self):
        """Wait until the script and its jobs are done, then check what must hold on any page."""
        calm = 0
        while calm < 2:
            self.page.wait_for_timeout(300)
            calm = calm + 1 if self.page.evaluate(_SETTLED) else 0
            self.page.wait_for_function(_SETTLED, timeout=_PATIENCE, polling=200)
        assert not self.page.get_by_test_id("stException").count(), "The page raised an exception."
        assert "a fault in Whyboard" not in self.text
        assert not self.page.locator(_MARKUP).count(), "A user's text became markup."
        assert not self.strays, f"Requests that the app should not make: {self.strays}"
        return self

    def click(self, label):
        """Click the visible button, link, pill or toggle whose text ends with `label`."""
        things = self.page.locator("button:visible, a:visible, label:visible, summary:visible")
        things.filter(has_text=re.compile(rf"{re.escape(label)}\s*$")).first.click()
        return self.settle()

    def choose(self, label, option):
        box = self.page.get_by_test_id("stSelectbox").filter(
            has=self.page.get_by_text(label, exact=True)
        )
        box.first.locator("input").click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.type(option)
        self.page.get_by_role("option", name=option, exact=True).first.click()
        return self.settle()

    def upload(self, *files):
        return self._source("Upload")._send(files)

    def upload_model(self, model, *files):
        return self._source("Saved model")._send([model], position=0)._send(files)

    def train(self):
        self.page.locator(".st-key-train button:visible").click()
        self.page.locator(".st-key-about-run, [data-testid=stAlertContentError]").first.wait_for()
        return self.settle()

    def tab(self, label):
        self.page.get_by_role("tab", name=label, exact=True).click()
        return self.settle()

    def download(self, label):
        """The path of the downloaded file, under the name that the app gave it."""
        buttons = self.page.get_by_test_id("stDownloadButton").locator("button:visible")
        with self.page.expect_download() as started:
            buttons.filter(has_text=label).first.click()
        path = Path(started.value.path()).with_suffix(".saved") / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def screenshot(self, path, full=False):
        if full:  # The page scrolls inside an element, which Playwright's full_page misses.
            height = self.page.get_by_test_id("stMain").evaluate("main => main.scrollHeight")
            self.page.set_viewport_size({"width": 1366, "height": height})
        self.page.wait_for_timeout(700)
        self.page.screenshot(path=path)
        self.page.set_viewport_size({"width": 1366, "height": 768})

    def close(self):
        self.context.close()

    def _source(self, kind):
        if not self.page.locator(".st-key-train:visible").count():
            self.click("Data and settings")
        self.page.get_by_test_id("stButtonGroup").get_by_text(kind, exact=True).first.click()
        return self.settle()

    def _send(self, files, position=-1):
        for file in files:
            if hasattr(file, "content"):
                name, content = file.name, file.content
            else:
                name, content = Path(file).name, Path(file).read_bytes()
            payload = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
            self.page.locator("input[type=file]").nth(position).set_input_files(payload)
            self.page.locator("[class*=-remove] button:visible", has_text=name).first.wait_for()
            self.settle()
        return self

    def _note_request(self, request):
        address = urlsplit(request.url)
        elsewhere = address.scheme.startswith("http") and not request.url.startswith(self.url)
        if elsewhere or "markup.png" in address.path:
            self.strays.append(request.url)


@pytest.fixture(scope="session")
def browser():
    if chromium_path() is None:
        pytest.skip(
            "No Chromium was found. Install it (on Debian: apt-get install chromium), "
            "or set WHYBOARD_CHROMIUM to Chrome's or Chromium's path."
        )
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serve(env={"WHYBOARD_HOME": str(tmp_path_factory.mktemp("served"))}) as running:
        yield running


@pytest.fixture
def visit(browser, server):
    tabs = []

    def open_tab(name="", **query):
        tabs.append(Tab(browser, server.url, name, **query))
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.close()
