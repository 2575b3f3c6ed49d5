"""Points a real mouse at the nodes and edges of a graph view, which are only paint on a canvas."""

_WHERE = """(root, [kind, index]) => {
    const { network, data, stage } = root.view;
    const ids = kind === "node" ? [index] : [data.edges[index].from, data.edges[index].to];
    const ends = ids.map((id) => network.canvasToDOM(network.getPosition(id)));
    const corner = stage.getBoundingClientRect();
    const mean = (axis) => ends.reduce((sum, end) => sum + end[axis], 0) / ends.length;
    return [corner.left + mean("x"), corner.top + mean("y")];
}"""


def view(page, graph=0):
    return page.locator(".whyboard-graph:visible").nth(graph)


def where(page, kind, index, graph=0):
    """The window coordinates of the `index`th "node" or "edge" of the `graph`th visible drawing."""
    view(page, graph).scroll_into_view_if_needed()
    return view(page, graph).evaluate(_WHERE, [kind, index])


def click_node(page, index, graph=0):
    page.mouse.click(*where(page, "node", index, graph))


def click_edge(page, index, graph=0):
    page.mouse.click(*where(page, "edge", index, graph))
