"""An anatomy's numbers as tables, in the units of a methods section."""

import pandas as pd

from circuit.network.biophysical.anatomy import Anatomy
from circuit.network.biophysical.units import ms, mV, nF, nS, pA

_UNITS = {"nF": nF, "nS": nS, "mV": mV, "pA": pA}
_CONDUCTANCES = ("tonic", "g_leak", "adaptation", "spread", "tonic_inhibition", "g_d1", "g_d2", "g_plateau")
_SHOWN_IN = {"C": "nF", "v_reset": "mV", "noise": "pA", "flicker": "pA", "drift": "pA"} | dict.fromkeys(
    _CONDUCTANCES, "nS"
)


def cell_table(anatomy: Anatomy) -> pd.DataFrame:
    pools = pd.DataFrame({"population": pool.name, "tonic": pool.tonic, **vars(pool.kind)} for pool in anatomy.pools)
    table = pools.drop_duplicates("population").set_index("population")
    table.insert(0, "cells", pd.Series(anatomy.cells_by("name")))
    for name, unit in _SHOWN_IN.items():
        table[name] /= _UNITS[unit]
    return table.rename(columns={name: f"{name} ({unit})" for name, unit in _SHOWN_IN.items()})


def connection_table(anatomy: Anatomy) -> pd.DataFrame:
    rows = []
    for each in anatomy.connections:
        source, target = anatomy.pools[each.sources[0]], anatomy.pools[each.target]
        name = f"{source.cue.partition('_')[0]} cue" if source.cue else source.name
        rows.append(
            {
                "source": name if len(each.sources) == 1 else f"{len(each.sources)} pools of {source.area}",
                "target": target.name,
                "kind": f"{each.site} site, from {each.threshold:g} Hz" if each.kind == "dendritic" else each.kind,
                "inputs": each.inputs,
                "weight (nS)": each.weight / nS,
                "delay (ms)": "–".join(f"{delay / ms:g}" for delay in each.delay),
                "synapses": anatomy.synapses_of(each),
            }
        )
    return pd.DataFrame(rows).groupby(list(rows[0])[:-1], sort=False, as_index=False).sum()
