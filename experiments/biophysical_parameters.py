"""Every cell type and connection of the biophysical circuit. Nothing is simulated."""

import circuit
from circuit.network.biophysical.circuit import acc_vta_dlpfc
from circuit.network.biophysical.fitted import fitted_values
from experiments._results import write_results

task, model, fitted = circuit.ProblemSolvingTask(), circuit.ValueModel(), fitted_values()
constants = circuit.AccVtaDlpfc()
anatomy = acc_vta_dlpfc(task, model, fitted, constants)
# A number is calibrated if it follows the fitted ones.
doubled = {name: 2 * value for name, value in fitted.items() if isinstance(value, float)}
doubled["value to choice per omega1"] = [2 * each for each in fitted["value to choice per omega1"]]
moved = acc_vta_dlpfc(task, model, fitted | doubled, constants).connection_table
connections = anatomy.connection_table
connections["weight is"] = (moved["weight (nS)"] != connections["weight (nS)"]).map(
    {True: "calibrated", False: "chosen"}
)
cells = anatomy.cell_table
write_results(
    "biophysical_parameters",
    "The biophysical circuit's cells and connections",
    [
        f"With four targets there are {cells['cells'].sum():,} cells and {anatomy.synapses:,} synapses. "
        "[The manual](../../docs/biophysical.md#the-numbers-and-their-sources) explains the columns and gives the "
        "sources. The tonic excitation is [calibrated](../calibrate_cells/README.md), except for the choice cells'.",
        "`inputs` counts the synapses onto each target cell from one pool of the source, or from all the pools that "
        "are named. A population with a pool for each option reaches the same option's pool of its target, if "
        "there is one.",
    ],
    {
        "membranes": ("Membranes", cells.loc[:, :"spread (nS)"]),
        "receptors": ("Receptors", cells.loc[:, "tonic_inhibition (nS)":]),
        "connections": ("Connections", connections),
    },
)
