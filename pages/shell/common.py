"""In a shared app, compute a section that has no upload once for everyone, and in a worker if it is quick."""

import pickle
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from pages.shell import packing, room
from pages.shell.state import page_state
from pages.shell.store import store
from pages.shell.workers import workers
from sparsecore.views.denoising.images import NoisyImage
from sparsecore.views.host import Host
from sparsecore.views.parts import Parts, Section

# Those that have been seen to offer a file, which only the process that computed them can write.
_with_downloads: set[Section] = set()


def _key(section: Section, settings: Any) -> Hashable:
    """With an image's name in place of its pixels, which would soon fill the store."""
    if isinstance(image := getattr(settings, "image", None), NoisyImage):
        settings = replace(settings, image=image.key)
    return section, settings


def _from_a_worker(key: Hashable, section: Section, settings: Any) -> bytes:
    """Nothing if the section is too slow. It is then computed here, where it can show its progress and be stopped."""
    state = page_state()
    if state.is_slow or section in _with_downloads or not (coming := workers.section(key, section, settings)):
        return b""
    with room.aside():
        state.is_slow = not coming.result()
    return coming.result()


def computed_once(section: Section, settings: Any, host: Host) -> Parts:
    """The section's parts, for drawing but not for export. One that offers a download is computed each time."""
    key = _key(section, settings)
    if kept := store.get(key) or _from_a_worker(key, section, settings):
        yield from pickle.loads(kept)
        return
    parts = []
    for part in packing.listed(section(settings, host)):
        parts.append(part)
        yield part
    if kept := packing.packed(parts):
        store.put(key, kept)
    else:
        _with_downloads.add(section)
