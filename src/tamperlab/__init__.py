"""Can a language model tell a sound ML experiment from a subtly broken one?

Each command is one function here. They are imported on first use, so that the command line starts quickly.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
