"""Circuits of pools that are wired all to all, at the rate and spiking levels."""
