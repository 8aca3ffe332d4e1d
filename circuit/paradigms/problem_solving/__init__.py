"""The monkey's problem-solving task (Khamassi et al. 2010)."""
