"""The names that ``__init__.pyi`` lists, and a function that imports one of them."""

import pkgutil

import lazy_loader

import sparsecore

load, _, _listed = lazy_loader.attach_stub("sparsecore", sparsecore.__file__)
# The inner packages are attributes too, but they are no part of the promised interface.
PUBLIC_NAMES = sorted(set(_listed) - {module.name for module in pkgutil.iter_modules(sparsecore.__path__)})
