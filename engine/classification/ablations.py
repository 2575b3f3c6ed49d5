"""The paper's comparisons, each as a change to the default settings."""

from typing import Any

from engine.classification.result import FEATURES, STRUCTURE

GROUPS: dict[str, dict[str, dict[str, Any]]] = {
    "branches": {STRUCTURE: {"branches": "structure"}, FEATURES: {"branches": "features"}},
    "fusion": {
        "Fusion by sum": {"fusion": "sum"},
        "Fusion by concatenation": {"fusion": "concatenation"},
        "SVM after the fusion": {"classifier": "svm"},
    },
    "kernel": {
        "Shortest-path kernel": {"kernel": "shortest_path"},
        "Random-walk kernel": {"kernel": "random_walk"},
    },
    "rank": {f"Nyström rank {rank}": {"rank": rank} for rank in (32, 256)},
    "network": {"GCN for GIN": {"network": "gcn"}, "GAT for GIN": {"network": "gat"}},
    "published": {"Published variant": {"variant": "published"}},
    "code_width": {
        f"Published, code width {width}": {"variant": "published", "code_width": width}
        for width in (16, 160)
    },
}
QUICK_GROUPS = ("branches", "fusion", "kernel", "rank")  # They all share one set of networks.
