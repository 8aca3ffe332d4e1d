import brian2 as b2

from circuit.network.pooled.objects import spiking_cells


def lone_cells():
    """The spike times of one of the circuit's cells, over ten hours."""
    cell = spiking_cells(1)
    cell.run_regularly("depolarisation = 0.8 + 100*int(t_in_timesteps % 20_000 < 10)")  # at times, flat out
    b2.Network(cell, spikes := b2.SpikeMonitor(cell)).run(36_000 * b2.second, namespace={})
    return lambda: spikes.t_[:]
