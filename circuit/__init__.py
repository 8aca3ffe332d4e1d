"""Circuits of exploration and planning, and the analyses that real recordings get."""

import lazy_loader

from circuit.caches import redirect_library_caches

redirect_library_caches()

# The public names are listed in __init__.pyi. Each is imported on first use, so that the command line starts at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
