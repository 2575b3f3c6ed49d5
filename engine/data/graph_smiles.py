"""Molecules from a table with a column of SMILES."""

from array import array
from typing import Any

import numpy as np
import pandas as pd

from engine.core.errors import InputError, listing
from engine.core.limits import check_limit
from engine.data.graph_arrays import categorical, counted
from engine.data.graph_columns import (
    Table,
    check_chosen,
    guess_graph_class,
    guess_molecule_id,
    plain,
)
from engine.data.graph_roles import GraphRoles
from engine.data.graph_tables import shared_codes
from engine.data.graphs import GraphSet

ATOM_FEATURES = ("charge", "hydrogens", "aromatic", "in_ring")
_LONGEST = 10_000  # Characters. RDKit's ring search can take minutes on longer ones.
_ROWS_EXPLAINED = 20


def molecule(smiles: Any) -> Any:
    """RDKit's molecule, whose atoms are in the order of the graph's nodes, or None."""
    from rdkit import Chem, rdBase

    # RDKit reads the ASCII start of other text as if it were all.
    if not isinstance(smiles, str) or not smiles.isascii() or len(smiles) > _LONGEST:
        return None
    with rdBase.BlockLogs():
        parsed = Chem.MolFromSmiles(smiles.strip())
    return parsed if parsed is not None and parsed.GetNumAtoms() else None


def smiles_column(table: Table, roles: GraphRoles, by_content: bool) -> Any:
    """The column chosen or named as SMILES; `by_content`, also one that mostly parses as such."""
    if roles.smiles is not None:
        return table.exactly(roles.smiles)
    named = [column for column in table.frame if "smile" in plain(column)]
    if named or not by_content:
        return min(named, key=lambda column: plain(column) != "smiles", default=None)
    for column in table.frame:
        sample = table.frame[column].dropna().head(20).tolist()
        texts = [value for value in sample if isinstance(value, str) and " " not in value]
        # A few letters such as "N" or "CO" are as likely to be classes or node IDs.
        if sum(len(text) > 2 and molecule(text) is not None for text in texts) > len(sample) / 2:
            return column
    return None


def assign_molecule_roles(table: Table, column: Any, roles: GraphRoles) -> None:
    """Find the ID and the class beside the SMILES in `column`."""
    table.take("smiles", column)
    table.take_chosen(roles, "class_column", "graph")
    guess_molecule_id(table, roles)
    guess_graph_class(table, roles)


def read_smiles(table: Table, roles: GraphRoles) -> GraphSet:
    """One graph for each row that holds a molecule. Other rows are listed in the notes."""
    from rdkit import Chem

    check_chosen([table], roles)
    if roles.task == "node":
        raise InputError(f"{table.name} has one class for each molecule, not for each node.")
    names = ATOM_FEATURES if roles.node_features is None else roles.node_features
    if unknown := [name for name in names if name not in ATOM_FEATURES]:
        raise InputError(f"Atoms have no {listing(unknown)}. Choose from {listing(ATOM_FEATURES)}.")
    ids, texts = _ids(table), table["smiles"].tolist()
    kept, counts, atoms, bonds = _parse(texts, table.name)
    if not len(kept):
        raise InputError(
            f"No row of '{table.found['smiles']}' in {table.name} holds a SMILES that can be read. "
            "Choose the column with texts such as CC(=O)O."
        )
    numbers, elements = np.unique(atoms[:, 0], return_inverse=True)
    symbols = [Chem.GetPeriodicTable().GetElementSymbol(int(number)) for number in numbers]
    types, kinds = np.unique(bonds[:, 2], return_inverse=True)
    bond_names = [str(Chem.BondType.values[int(code)]).lower() for code in types]
    return GraphSet.from_arrays(
        counts,
        bonds[:, :2],
        classes=table["class_column"].iloc[kept] if "class_column" in table else None,
        node_labels=None if roles.node_label == "" else categorical(symbols)[elements],
        edge_labels=None if roles.edge_label == "" else categorical(bond_names)[kinds],
        node_features=atoms[:, [1 + ATOM_FEATURES.index(name) for name in names]],
        feature_names=names,
        graph_ids=ids[kept],
        node_ids=np.arange(len(atoms)) - np.repeat(np.cumsum(counts) - counts, counts),
        smiles=np.array([texts[row].strip() for row in kept], object),
        notes=[*_bad_rows(texts, kept, table.name), *table.notes],
    )


def _ids(table: Table) -> pd.Index:
    """The ID column, or else row numbers from 1."""
    if "graph" not in table:
        return pd.RangeIndex(1, len(table.frame) + 1)
    (codes,), ids = shared_codes([(table, "graph")])
    if len(ids) < len(codes):
        row = np.argmax(codes != np.arange(len(codes)))
        raise InputError(
            f"Row {row + 1} of {table.name} repeats the ID '{ids[codes[row]]}'. "
            "Give each molecule its own, or use no ID column."
        )
    return ids


def _parse(texts: list[Any], subject: str) -> tuple[np.ndarray, ...]:
    """The rows that parse, their atom counts, and a row of numbers for each atom and bond."""
    # Nearly every letter of a SMILES is an atom, so a set far too large is refused unparsed.
    check_limit("nodes", sum(len(text) for text in texts if isinstance(text, str)) // 4, subject)
    kept, counts, atoms, bonds = [], [], array("i"), array("i")
    first = 0
    for row, text in enumerate(texts):
        if (parsed := molecule(text)) is None:
            continue
        count = parsed.GetNumAtoms()
        # By index: RDKit's own iterators are written in Python, and take twice as long.
        for atom in map(parsed.GetAtomWithIdx, range(count)):
            atoms.extend(
                (
                    atom.GetAtomicNum(),
                    atom.GetFormalCharge(),
                    atom.GetTotalNumHs(),
                    atom.GetIsAromatic(),
                    atom.IsInRing(),
                )
            )
        for bond in map(parsed.GetBondWithIdx, range(parsed.GetNumBonds())):
            bonds.extend(
                (first + bond.GetBeginAtomIdx(), first + bond.GetEndAtomIdx(), bond.GetBondType())
            )
        kept.append(row)
        counts.append(count)
        first += count
    return (
        np.array(kept, np.int64),
        np.array(counts, np.int64),
        np.array(atoms).reshape(-1, 1 + len(ATOM_FEATURES)),
        np.array(bonds).reshape(-1, 3),
    )


def _bad_rows(texts: list[Any], kept: np.ndarray, subject: str) -> list[str]:
    bad = np.setdiff1d(np.arange(len(texts)), kept)
    if not len(bad):
        return []
    rows = ", ".join(str(row + 1) for row in bad)
    return [
        f"Left out {counted(len(bad), 'row')} of {subject} with no usable SMILES: {rows}.",
        *(f"Row {row + 1}: {_fault(texts[row])}" for row in bad[:_ROWS_EXPLAINED]),
    ]


def _fault(text: Any) -> str:
    from rdkit import Chem, rdBase

    if pd.isna(text) or not (text := str(text).strip()):
        return "the SMILES is blank."
    shown = text if len(text) <= 60 else text[:60] + "…"
    if len(text) > _LONGEST:
        return f"'{shown}' is longer than {_LONGEST:,} characters."
    with rdBase.BlockLogs():
        unchecked = Chem.MolFromSmiles(text, sanitize=False) if text.isascii() else None
        problems = [] if unchecked is None else Chem.DetectChemistryProblems(unchecked)
    if problems:
        return f"'{shown}' is no possible molecule ({' '.join(problems[0].Message().split())})."
    return f"'{shown}' is not valid SMILES."
