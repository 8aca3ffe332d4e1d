"""The sensory cells. A cue injects a current into its own pool, and the task reaches the circuit in no other way."""

from circuit.network.biophysical.anatomy import Anatomy
from circuit.network.biophysical.cells import INTERNEURON
from circuit.network.biophysical.fitted import Fitted
from circuit.network.biophysical.units import mV, nS, pA
from circuit.network.screen import AREA, cues_of
from circuit.tasks.task import Task

# Small cells that are silent at rest, and fire steadily under their cue.
SENSORY = INTERNEURON.but(
    transmitter="glutamate", v_reset=-70 * mV, noise=130 * pA, flicker=0, drift=0, tonic_inhibition=0, spread=0
)
CUE_RATE, CONTEXT_RATE = 60.0, 25.0  # Hz
# The context cells fire all through a session. They and the cues of feedback carry sizes, and so are more.
CELLS = {"context": 120, "feedback": 80, "reward": 80}


def start_anatomy(task: Task, fitted: Fitted) -> Anatomy:
    anatomy = Anatomy(task.options, electrodes=fitted["electrodes"])
    for population, shown in cues_of(task).items():
        cells = [CELLS.get(cue, 40) for cue in shown]
        pools = anatomy.add(AREA, population, cells, SENSORY, base=0, span=CUE_RATE, tonic=0 * nS)
        for place, cue in zip(pools, shown, strict=True):
            anatomy.pools[place].cue = cue
            anatomy.pools[place].cue_current = fitted["context current" if cue == "context" else "cue current"] * pA
    return anatomy
