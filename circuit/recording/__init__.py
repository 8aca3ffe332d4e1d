"""The Recording type, in and out of NWB and tables."""
