"""The rat two-step task (Miller 2015)."""
