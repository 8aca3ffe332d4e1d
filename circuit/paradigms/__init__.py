"""A folder for each paradigm: its task, its own agents and circuits, the tests of its claims, and their plots."""
