"""What the page says about a pair or a network, in the user's own names."""

import functools
import json
from pathlib import Path

import pandas as pd

from dashboard.figures.discovery.names import verdict_name
from dashboard.text import code, codes, counted
from engine.discovery.result import Mapping, NetworkResult, PairResult
from engine.discovery.settings import NetworkSettings

# Written by `python -m benchmarks.discovery.real_pairs`; a test holds it to today's engine.
REAL_PAIRS = Path(__file__).with_name("real_pairs.json")


def verdict(result: PairResult) -> str:
    finding, better = result.finding, result.mapping()
    x, y = code(result.x.name), code(result.y.name)
    if finding.verdict == "independent":
        return (
            f"**No dependence shows between {x} and {y}** in "
            f"{counted(int(finding.counts.sum()), 'row')}. A weak cause or common cause could "
            "still appear with more."
        )
    if finding.verdict == "confounded":
        if finding.hidden is None:
            return f"**Something hidden appears to cause both {x} and {y}**: neither compresses."
        return (
            f"**Something hidden appears to cause both {x} and {y}.** A common cause with "
            f"{len(finding.hidden.shares)} levels fits better than either arrow."
        )
    if finding.verdict == "undecided":
        return f"**Undecided.** {_why_undecided(result)}"
    untested = (
        f" As {code(better.effect.name)} has only two values, the reverse and a common cause "
        "could not be tested."
    )
    return (
        f"**{code(better.cause.name)} appears to cause {code(better.effect.name)}.** Its "
        f"{len(better.cause.values):,} values act as just {better.compression.size} hidden "
        f"states{_example(better)}.{untested if len(better.effect.values) == 2 else ''}"
    )


def _example(mapping: Mapping) -> str:
    """The commonest state that has several values."""
    groups = pd.Series(mapping.cause.values, dtype=object).groupby(mapping.compression.states)
    merged = next(values for _, values in groups if len(values) > 1)
    return f": {codes(merged, 3)} have the same effect"


def _why_undecided(result: PairResult) -> str:
    finding = result.finding
    x, y = code(result.x.name), code(result.y.name)
    linked = f"{x} and {y} are linked, but"
    if finding.reason == "two_values":
        small = [variable.name for variable in (result.x, result.y) if len(variable.values) == 2]
        return (
            f"{linked} {codes(small)} {'has' if len(small) == 1 else 'have'} only two values, and "
            "a cause with two values cannot compress. More rows will not help; finer categories "
            "or more columns might."
        )
    if finding.reason == "unstructured":
        return (
            f"{linked} neither compresses, and no small common cause fits. More rows are "
            "unlikely to help; more columns might."
        )
    if finding.reason == "both_ways":
        return (
            f"{linked} they compress about equally well in both directions. More rows will "
            "help only if one of the two groupings is not exact."
        )
    first, second = sorted(finding.shares, key=finding.shares.__getitem__, reverse=True)[:2]
    rivals = [
        f"{_in_sentence(name, x, y)} ({finding.shares[name]:.0%})" for name in (first, second)
    ]
    return (
        f"{x} and {y} look linked, but the evidence is split between {rivals[0]} and "
        f"{rivals[1]}. More rows could settle it."
    )


def _in_sentence(name: str, x: str, y: str) -> str:
    others = {"confounded": "a hidden common cause", "unstructured": "no simple structure"}
    return others.get(name) or verdict_name(name, x, y)


def compression(mapping: Mapping) -> str:
    """How far one direction compresses."""
    values, states = len(mapping.cause.values), mapping.compression.size
    if states == values:
        return f"{values:,} values, of which none merge"
    return f"{values:,} values → {counted(states, 'state')}"


def network(result: NetworkResult, settings: NetworkSettings) -> str:
    edges, columns = result.edges, len(result.variables)
    if edges.empty:
        return (
            f"**No links show among the {columns} columns** in {counted(result.rows, 'row')}. "
            "Weak ones could still appear with more."
        )
    if "p_value" in edges:
        return (
            f"**The new data supports {(edges['p_value'] < 0.05).sum()} of the saved network's "
            f"{counted(len(edges), 'link')}** (p < 0.05, {counted(result.rows, 'row')})."
        )
    arrows = [(edge.source, edge.target) for edge in edges[edges["directed"]].itertuples()]
    given = {tuple(map(code, edge)) for edge in settings.required}
    found = [ends for edge in arrows if (ends := tuple(map(code, edge))) not in given]
    example = f", such as {' → '.join(found[0])}" if found else ""
    ruled = settings.required or settings.forbidden or settings.tiers
    proviso = "your own rules are right and " if ruled else ""
    return (
        f"**{counted(len(edges), 'direct link')} among {columns} columns.** The direction is "
        f"settled for {len(arrows) or 'none'}{example}, provided that {proviso}no common cause is "
        "missing from the table."
    )


@functools.cache
def real_pairs() -> pd.DataFrame:
    """How each variant fared on real pairs whose direction is known."""
    return pd.DataFrame(json.loads(REAL_PAIRS.read_text(encoding="utf-8")))


def real_pairs_warning() -> str:
    totals = real_pairs().groupby("Variant").sum(numeric_only=True)
    ours, theirs = totals.loc["recommended"], totals.loc["published"]
    return (
        f"On real pairs, neither variant finds the direction reliably. Of {ours['Pairs']} with a "
        f"known direction, the recommended one got {ours['Right']} right, reversed "
        f"{ours['Reversed']} and called {ours['Confounded']} confounded; the published one got "
        f"{theirs['Right']} right and reversed {theirs['Reversed']}. Take a verdict as a lead to "
        "check."
    )
