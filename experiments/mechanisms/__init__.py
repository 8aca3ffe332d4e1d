"""Five ways in which MV could act: the marks that each leaves, and which can be told apart."""
