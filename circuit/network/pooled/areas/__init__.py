"""The populations and synapses of each area."""
