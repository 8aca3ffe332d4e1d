"""Brian2 equations and wiring."""
