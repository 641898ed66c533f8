"""The names that ``__init__.pyi`` lists, and a function that imports one of them."""

import lazy_loader

import sparsecore

load, _, _listed = lazy_loader.attach_stub("sparsecore", sparsecore.__file__)
PUBLIC_NAMES = [name for name in _listed if not name.startswith("_")]
