"""Drives the app through Streamlit's `AppTest`, with jobs run in this process."""

import re
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
_TEXTS = ("title", "markdown", "caption", "error", "warning", "info", "success", "text")


class ThreadSlot:
    """Spares each test the seconds that a worker process takes to import torch."""

    def __init__(self, work=None):
        self.work = work

    def run(self, task, progress, stop):
        from engine.jobs.task import perform, relay

        return (self.work or perform)(task, relay(progress, stop.is_set, every=0))

    def close(self):
        pass


class Page:
    def __init__(self, name, jobs, visitor=None, **query):
        from streamlit.testing.v1 import AppTest

        self.jobs = jobs
        self.at = AppTest.from_file(str(ROOT / "dashboard" / "app.py"), default_timeout=180)
        if visitor is not None:
            self.at.session_state["whyboard_visitor"] = visitor
        self._checked(self.at.run())
        self.open(name, **query)

    @property
    def text(self):
        return "\n".join(str(e.value) for kind in _TEXTS for e in getattr(self.at, kind))

    @property
    def visitor(self):
        return self.at.session_state["whyboard_visitor"]

    def open(self, name, **query):
        self.name = name
        self.at.switch_page(f"../pages/{name}.py")
        self.at.query_params.clear()
        self.at.query_params.update({key: str(value) for key, value in query.items()})
        return self.wait()

    def run(self):
        """Rerun, after changing widgets through `at`."""
        return self._checked(self.at.run())

    def wait(self):
        """Rerun until no job is left, as the page's polling would."""
        self.run()
        deadline = time.monotonic() + 300
        while self.jobs.busy or self._shows_progress():
            while self.jobs.busy and time.monotonic() < deadline:
                time.sleep(0.05)
            assert time.monotonic() < deadline, "A job did not finish."
            self.run()
        return self

    def source(self, kind):
        self._labelled(self.at.segmented_control, "Data").set_value(kind)
        return self.run()

    def choose_example(self, name):
        self.source("Example")
        return self.choose("Example", name)

    def choose(self, label, value):
        self._labelled(self.at.selectbox, label).set_value(value)
        return self.run()

    def upload(self, *files):
        return self.source("Upload")._send(files)

    def upload_model(self, content, *files):
        self.source("Saved model")
        self.at.file_uploader[0].upload("model.safetensors", content)
        return self.run()._send(files)

    def set(self, **settings):
        self._labelled(self.at.toggle, "More settings").set_value(True)
        self.run()
        widgets = [
            *self.at.selectbox,
            *self.at.number_input,
            *self.at.checkbox,
            *self.at.text_input,
        ]
        for name, value in settings.items():
            next(w for w in widgets if str(w.key).endswith(f":setting:{name}")).set_value(value)
        return self.run()

    def train(self):
        button = self.at.button(key="train")
        assert not button.disabled, self.text
        button.click()
        return self.wait()

    def tab(self, label):
        assert label in [tab.label for tab in self.at.tabs], self.text
        self.at.session_state[f"{self.name}:tab"] = label
        return self.wait()

    def visit_tabs(self, texts):
        """Each tab shows its text, and no error."""
        for label, text in texts.items():
            assert text in self.tab(label).text and not self.at.error

    def click(self, label):
        self._labelled(self.at.button, label).click()
        return self.wait()

    def _shows_progress(self):
        return any(re.search(r"%\\\)$|in the queue$", bar.text) for bar in self.at.progress)

    def _send(self, files):
        for file in files:
            self.at.file_uploader[-1].upload(file.name, file.content)
            self.run()
        return self

    def _labelled(self, widgets, label):
        found = [widget for widget in widgets if widget.label == label]
        assert found, f"No '{label}' among {[widget.label for widget in widgets]}"
        return found[0]

    def _checked(self, at):
        assert not at.exception, [(e.value, *e.stack_trace[-4:]) for e in at.exception]
        assert "a fault in Whyboard" not in self.text
        return self


@pytest.fixture(scope="session")
def slot():
    return ThreadSlot()


@pytest.fixture(scope="session")
def jobs(slot):
    from dashboard import backend

    yield backend.use([slot])
    backend.stop()


@pytest.fixture
def app(jobs):
    from streamlit import config

    config.set_option("client.showErrorDetails", "full")
    return lambda name, **query: Page(name, jobs, **query)
