"""What makes a graph look like a molecule: elements, bond orders and a chemist's layout."""

from functools import cache

import numpy as np

from dashboard.figures import style
from dashboard.figures.layout import link_matrix, shelved
from engine.data.graph_smiles import molecule

_BOND_LENGTH = 1.5  # In RDKit's coordinates.
_ORDERS = {"double": 2, "2": 2, "triple": 3, "3": 3, "aromatic": 1.5, "1.5": 1.5}
# Chemists' own convention, which outranks the pages' meanings of colours on atoms.
_COLOURS = {
    **dict.fromkeys(("C", "H"), style.GREY),
    **dict.fromkeys(("F", "Cl", "Br", "I"), style.GREEN),
    **dict.fromkeys(("S", "P"), style.ORANGE),
    "N": style.SKY,
    "O": style.RED,
}


@cache
def _atomic_numbers() -> dict[str, int]:
    from rdkit import Chem

    table = Chem.GetPeriodicTable()
    return {table.GetElementSymbol(number): number for number in range(119)}


def are_elements(names: list[str]) -> bool:
    """Whether a set's node labels are chemical elements, carbon among them."""
    return "C" in names and set(names) <= set(_atomic_numbers())


def element_colour(symbol: str) -> str:
    return _COLOURS.get(symbol, style.VIOLET)


def bond_orders(names: list[str]) -> list[float]:
    """The order that each of a set's edge labels stands for. Codes from 0 stand for none."""
    coded = "0" in names
    return [1 if coded else _ORDERS.get(name.lower(), 1) for name in names]


def atom_places(
    symbols: list[str], bonds: np.ndarray, orders: list[float], smiles: str | None
) -> np.ndarray:
    """RDKit's depiction, with bonds of length 1. A SMILES adds which double bonds are cis."""
    from rdkit import Chem, rdBase
    from rdkit.Chem import rdDepictor

    built = molecule(smiles)
    with rdBase.BlockLogs():
        if built is None or built.GetNumAtoms() != len(symbols):
            built = Chem.RWMol()
            for symbol in symbols:
                built.AddAtom(Chem.Atom(_atomic_numbers().get(symbol, 0)))
            kinds = {2: Chem.BondType.DOUBLE, 3: Chem.BondType.TRIPLE, 1.5: Chem.BondType.AROMATIC}
            for (first, second), order in zip(bonds.tolist(), orders, strict=True):
                if first != second:
                    built.AddBond(first, second, kinds.get(order, Chem.BondType.SINGLE))
            built.UpdatePropertyCache(strict=False)
            Chem.GetSymmSSSR(built)
            Chem.SetHybridization(built)
        rdDepictor.Compute2DCoords(built)
    x, y, _ = built.GetConformer().GetPositions().T
    # RDKit sets a salt's ions so close that they look bonded.
    return shelved(link_matrix(len(x), bonds), lambda part: (x - 1j * y)[part] / _BOND_LENGTH)


def inner_sides(places: np.ndarray, bonds: np.ndarray) -> list[int]:
    """For each bond, the side with more atoms close by, which in a ring is the inside."""
    first, second = places[bonds[:, 0]], places[bonds[:, 1]]
    across = ((second - first) @ [[0, 1], [-1, 0]]) * np.sqrt(3) / 2
    middle = (first + second) / 2
    # The centre of a ring of five or six is about one bond length from all its atoms.
    ringed = [
        (np.linalg.norm(centre[:, None] - places, axis=2) < 1.2).sum(axis=1)
        for centre in (middle + across, middle - across)
    ]
    return np.where(ringed[0] >= ringed[1], 1, -1).tolist()
