import sys
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from dashboard.figures.network import Drawing, Edge, Node, drawing_html, vis_script
from tests.browser import HOSTILE, Tab, serve
from tests.graphs.pointer import click_edge, click_node, view, where
from tests.graphs.samples import csvs

APP = Path(__file__).with_name("view_app.py")
PAINTED = """root => {
    const canvas = root.querySelector("canvas");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((value, at) => at % 4 === 3 && value).length;
}"""


@pytest.mark.browser
def test_the_view_in_a_browser(browser):
    command = [sys.executable, "-m", "streamlit", "run", str(APP)]
    with serve(command=command, port_flag="--server.port", env={"PYTHONPATH": "."}) as server:
        tab = Tab(browser, server.url)
        page, sizes = tab.page, []
        page.on("websocket", lambda s: s.on("framereceived", lambda data: sizes.append(len(data))))
        tab.open().tab("Graph")
        assert view(page).evaluate(PAINTED) > 3000
        assert view(page).locator(".legend").inner_text().split("\n") == [HOSTILE[0], HOSTILE[3]]

        page.mouse.move(*where(page, "node", 0))
        assert view(page).locator(".tip").inner_text().startswith('<a href="markup">')

        view(page).get_by_title("Zoom out").click()
        zoomed = where(page, "node", 2)
        for count in 1, 2:
            click_node(page, 1)
            assert f"Returned __id__; heard {count}" in tab.settle().text
        click_edge(page, 0)
        assert "Returned first; heard 3" in tab.settle().text
        assert where(page, "node", 2) == zoomed

        tab.tab("Empty").tab("Graph")
        assert "Returned None; heard 3" in tab.text
        assert view(page).evaluate(PAINTED) > 3000
        assert sum(size > 100_000 for size in sizes) == 1, "The library should come once."

        tab.tab("Empty").page.evaluate("delete window.WhyboardNetwork")
        tab.tab("Graph")
        assert view(page).evaluate(PAINTED) > 3000, "A lost library should be sent again."

        page.mouse.move(*where(page, "node", 0))
        page.mouse.wheel(0, 200)
        page.wait_for_function("document.querySelector('[data-testid=stMain]').scrollTop > 0")
        tab.close()


@pytest.mark.browser
def test_a_report_draws_with_no_request(browser):
    drawing = Drawing((Node(1, "</script>", shape="box"), Node(2)), (Edge(1, 2, arrows="to"),))
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.set_content(vis_script() + drawing_html(drawing, "picture"))
    page.wait_for_function(f"({PAINTED})(document.getElementById('picture')) > 1000")
    assert not requests
    page.close()


def roles_app(files, task):
    import streamlit as st

    from dashboard.widgets.graph_roles import choose
    from dashboard.widgets.sections import input_errors_shown
    from dashboard.widgets.source import Selection

    st.session_state.roles = None
    with input_errors_shown():
        selection = st.session_state.setdefault("selection", Selection(files))
        st.session_state.roles = choose(selection, task)


def start(files, task=None):
    return AppTest.from_function(roles_app, args=(files, task), default_timeout=60).run()


def pick(app, label, value):
    next(box for box in app.selectbox if box.label == label).set_value(value).run()
    assert not app.exception


def test_roles_are_guessed_and_can_be_changed():
    app = start(csvs(graphs="graph,class,__id__\ng1,toxic,<b>\ng2,safe,b\n"))
    assert app.session_state.roles == {}
    assert "**2 graphs** with 6 nodes and 3 edges" in app.markdown[0].value
    pick(app, "Class", "__id__")
    assert app.session_state.roles == {"class_column": "__id__"}
    assert "`<b>` (1)" in app.markdown[0].value


@pytest.mark.parametrize(
    "label, wrong, right", [("Class", "", "class"), ("Node ID", "mass", "node")]
)
def test_a_wrong_choice_is_explained_and_can_be_undone(label, wrong, right):
    app = start(csvs())
    pick(app, label, wrong)
    assert app.error
    assert app.session_state.roles is None
    pick(app, label, right)
    assert not app.error


def test_a_page_of_graph_tasks_takes_classes_that_stand_on_nodes():
    files = csvs(nodes="graph,node,class\ng1,a,x\ng1,b,x\ng2,a,y\n", graphs=None)
    assert start(files, "graph").session_state.roles == {"task": "graph"}
