"""Users' files as a graph set."""

from engine.data.files import DataFile
from engine.data.graph_export import graph_templates
from engine.data.graph_files import read_graphs
from engine.data.graph_roles import GraphRoles
from engine.data.graphs import GraphSet

Roles = GraphRoles


def read(files: list[DataFile], roles: GraphRoles) -> GraphSet:
    """The graphs in `files`, with their classes on the graphs or on the nodes."""
    return read_graphs(files, **roles.values())


def templates() -> list[DataFile]:
    """Three small tables that can be uploaded together."""
    return graph_templates()
