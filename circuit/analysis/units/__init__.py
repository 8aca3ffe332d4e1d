"""Sessions of units, tested against the regressors that a task or the user names."""
