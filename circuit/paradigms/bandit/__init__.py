"""Bandits and reversal learning. Their fits and unit tests also serve any task that names none of its own."""
