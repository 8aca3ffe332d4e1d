"""What counts as biophysical, checked on the Brian2 objects themselves and not on the plan that they come from."""

import brian2 as b2
import numpy as np
import pytest
from brian2.utils.stringtools import get_identifiers

import circuit
from circuit.simulation.config import resolve
from circuit.simulation.session import lay_out
from tests.seeds import seeded

pytestmark = pytest.mark.xdist_group("biophysical rules")
CONDUCTANCES = {"g_ampa_post": "excites", "g_nmda_post": "excites", "g_gaba_post": "inhibits"}


def build(task="pst", seed=0, **settings):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(b2.prefs, "codegen.target", "numpy")  # which compiles nothing
        return circuit.brian_network(task, "biophysical", 5, seeded(seed), **settings)


@pytest.fixture(scope="module", params=["pst", "bandit"])
def built(request):
    """The network, and each cell's area and population."""
    pools = resolve(request.param, "biophysical").wiring().pools
    names = np.repeat([pool.name for pool in pools], [pool.cells for pool in pools])
    return build(request.param), np.char.partition(names, ".")[:, 0], names


def synapses(network, source=None, target=None):
    return [
        each
        for each in network.sorted_objects
        if isinstance(each, b2.Synapses) and source in (None, each.source.name) and target in (None, each.target.name)
    ]


def action(each):
    """Whether a Synapses object excites or inhibits. It cannot do both."""
    (found,) = {CONDUCTANCES[name] for name in get_identifiers(each.pre.code) & CONDUCTANCES.keys()}
    return found


def read_from_outside(network):
    """Each "object.variable" that the code of the cells or their synapses uses, besides their own."""
    cells, found = network["cells"], set()
    runners = [each.abstract_code for each in cells.contained_objects if type(each) is b2.CodeRunner]
    equations = " ".join(str(each.expr) for each in cells.equations.values() if each.expr)
    parts = [(cells, " ".join([*runners, equations, *cells.events.values(), *cells.event_codes.values()]))]
    for group, code in parts + [(each, each.pre.code) for each in synapses(network, "cells", "cells")]:
        used = [group.variables[name] for name in get_identifiers(code) if name in group.variables]
        owners = {"cells", group.name, group.clock.name}
        found |= {f"{each.owner.name}.{each.name}" for each in used if each.owner and each.owner.name not in owners}
    return found


def test_size(built):
    network, areas, _ = built
    brain = np.isin(areas, ["VTA", "ACC", "DLPFC"])
    assert brain.sum() >= 5000
    assert sum((brain[each.i[:]] & brain[each.j[:]]).sum() for each in synapses(network, "cells", "cells")) >= 500_000


def test_cells_are_conductance_based_and_pyramidal_ones_adapt_and_may_burst(built):
    network, areas, _ = built
    cells, pyramidal = network["cells"], np.isin(areas, ["ACC", "DLPFC"])
    pyramidal[network["inhibitory"].i[:]] = False
    assert cells.variables["v"].dim == b2.volt.dim
    assert {cells.variables[name].dim for name in ("g_ampa", "g_nmda", "g_gaba")} == {b2.siemens.dim}
    assert (cells.adaptation_[pyramidal] > 0).all()
    assert np.ptp(cells.v_reset[pyramidal]) > 15 * b2.mV  # those that reset near threshold burst
    cells.v = np.linspace(-80, 0, len(cells)) * b2.mV
    assert cells.unblocked[0] < 0.05 < 0.7 < cells.unblocked[-1]


def test_dales_law(built):
    network, areas, names = built
    sources = {"excites": set(), "inhibits": set(), "dopamine": set(network["release"].i[:])}
    for each in synapses(network, "cells", "cells"):
        sources[action(each)] |= set(each.i[:])
        assert each.w_[:].min() >= 0
    assert sum(map(len, sources.values())) == len(set.union(*sources.values()))
    assert set(names[list(sources["dopamine"])]) == {"VTA.dopamine"}
    for area in "ACC", "DLPFC":
        assert 0.77 < np.mean(np.isin(np.flatnonzero(areas == area), list(sources["excites"]))) < 0.83


def test_each_synapse_joins_two_cells_with_its_own_weight_and_delay(built):
    network, areas, names = built
    for each in synapses(network, "cells", "cells"):
        assert (each.i[:] != each.j[:]).all()
        assert len(np.unique(each.w_[:])) > 0.9 * len(each)
        assert each.delay_[:].min() >= 0.001
        assert len(np.unique(each.delay_[:])) >= 7
        assert np.bincount(each.j[:]).max() < 0.05 * len(areas)  # sparse
    excitatory = network["excitatory"]
    recurrent = excitatory.j[:][areas[excitatory.i[:]] == areas[excitatory.j[:]]]
    cortex, from_acc = np.isin(areas, ["ACC", "DLPFC"]), ["DLPFC.driving", "DLPFC.balancing", "DLPFC.feedforward"]
    assert set(recurrent) >= set(np.flatnonzero(cortex & ~np.isin(names, from_acc)))


def test_cells_read_nothing_but_spikes_and_dopamine(built):
    network, areas, _ = built
    assert read_from_outside(network) == {"dopamine.concentration", "routes.efficacy"}
    assert [each.source.name for each in synapses(network, target="dopamine")] == ["cells"]
    # Without a manipulation, no switch is on, so efficacy is constant and the rig gives only the cues' currents.
    assert {each.source.name for each in synapses(network, target="cells")} == {"cells", "rig"}
    assert not any(network["schedule"].state(f"epochs_{switch}")[:].any() for switch in range(4))
    lit = network["rig"].cue_current_[:][network["treatment"].i[:]] > 0
    assert set(areas[network["treatment"].j[:][lit]]) == {"sensory"}


def test_the_walk_finds_a_task_gate_and_a_pool_rate():
    def cheat(network):
        network["excitatory"].variables.add_reference("gate", network["task"], "screen", index="0")
        network["excitatory"].pre.code += "*gate"
        network["cells"].variables.add_reference("pool_rate", network["meters"], "firing", index="0")
        network["cells"].run_regularly("ampa = pool_rate")

    assert read_from_outside(build(edit=cheat)) > {"task.screen", "meters.firing"}


def test_the_task_reads_the_touch_from_the_choice_cells_spikes(built):
    network, _, names = built
    task, counting = network["task"], network["counting"]
    meters = [task.state(name)[0] for name in task.variables if name.startswith("signal_") and name.endswith("_pool")]
    assert set(names[counting.i[:][np.isin(counting.j[:], meters)]]) == {"DLPFC.choice"}


def test_thousands_of_single_synapses_hold_each_value(built):
    network, _, names = built
    plastic = network["plastic"]
    assert [each.name for each in synapses(network, "cells", "cells") if "\nw =" in each.pre.code] == ["plastic"]
    assert set(names[plastic.j[:]]) == {"ACC.value", "ACC.mv"}
    assert set(np.bincount(network["weighing"].j[:])) == {0, 4500, 6000}


def test_each_seed_has_its_own_wiring_and_all_share_one_build():
    first, again, other = (lay_out(resolve(level="biophysical", seed=seeded(seed))) for seed in (1, 1, 2))
    sources = [each.recipe.structure.connections["excitatory"][0] for each in (first, again, other)]
    assert np.array_equal(sources[0], sources[1])
    assert np.mean(sources[0] == sources[2]) < 0.05
    drugged = lay_out(resolve(level="biophysical", drug={"NMDA": 0.5}, silence="VTA", clamp_mv=1, set={"alpha": 0.2}))
    assert first.recipe.key() == other.recipe.key() == drugged.recipe.key()
