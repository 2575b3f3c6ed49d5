"""The served app: its cookie, its restart and its end."""

import signal
import socket
import sys

import psutil
import pytest

from dashboard.cli import main
from engine import DataFile
from tests.browser import HOSTILE, Tab, serve
from tests.contract import first_example
from tests.jobs.works import until

METHOD = "discovery"
PLAIN_STREAMLIT = {
    "command": [sys.executable, "-m", "streamlit", "run", "dashboard/app.py"],
    "port_flag": "--server.port",
}


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def stop(server, how=signal.SIGTERM):
    family = psutil.Process(server.process.pid).children(recursive=True)
    assert family
    server.process.send_signal(how)
    server.process.wait(30)
    until(lambda: all(map(gone, family)), seconds=30)


@pytest.mark.browser
def test_a_run_outlives_a_refresh_a_page_switch_and_the_server(browser, tmp_path):
    env = {"WHYBOARD_HOME": str(tmp_path)}
    with serve(env=env) as server:
        tab = Tab(browser, server.url, METHOD).upload(*first_example(METHOD).files()).train()
        answer, address = tab.page.locator("[class*=st-key-answer-]").inner_text(), tab.page.url
        tab.page.reload()
        assert answer in tab.settle().text
        tab.click("Home").click("Causal discovery")
        assert answer in tab.text and tab.page.url == address
        stop(server)

    # Hosts that start Streamlit themselves get the same app, and the same runs.
    with serve(env=env, **PLAIN_STREAMLIT) as server:
        tab.page.goto("about:blank")
        tab.url, tab.strays = server.url, []
        assert answer in tab.open("runs").click("Open").text
        tab.close()
        stranger = Tab(browser, server.url, "runs")
        assert "no runs yet" in stranger.text
        stranger.close()
        stop(server)


@pytest.mark.browser
def test_a_files_name_and_an_error_that_quotes_it_stay_text(visit):
    name = " ".join(HOSTILE).replace("/", "") + " www.markup.org a@markup.org -> :red[x].csv"
    tab = visit(METHOD).upload(DataFile(name, b""))
    assert name in tab.page.get_by_test_id("stAlertContentError").inner_text().replace("\u2060", "")


def test_workers_leave_even_when_the_server_is_killed_outright():
    with serve() as server:
        stop(server, signal.SIGKILL if psutil.POSIX else signal.SIGTERM)


def test_a_port_in_use_is_one_clear_line(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["--port", str(taken.getsockname()[1])]) == 2
    assert "cannot listen on 127.0.0.1" in capsys.readouterr().err
