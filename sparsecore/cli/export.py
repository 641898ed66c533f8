"""``sparsecore export``."""

import argparse
import sys
from importlib import import_module

from joblib import cpu_count

from sparsecore.cli.launch import app_script
from sparsecore.cli.output import check_writable, make_folder, warn, write_whole
from sparsecore.io.lessons import read_lessons
from sparsecore.views.course import LIVE_ROUTES

_MOST_PROCESSES = 4  # one can take over 1 GB


def run(arguments: argparse.Namespace) -> None:
    folder, app = arguments.folder, app_script().parent
    lessons = read_lessons(app / "assets" / "lessons", LIVE_ROUTES).content
    if arguments.lessons:
        own = read_lessons(arguments.lessons, LIVE_ROUTES)
        lessons |= own.content
        warn(own.doubts)
    # The pages' scripts say what each link means, and they lie beside the app, not in the package.
    sys.path.insert(0, str(app))
    building, markup = import_module("pages.site.building"), import_module("pages.site.markup")
    if any(markup.GENERATOR.encode() not in each.read_bytes()[:500] for each in folder.glob("*.html")):
        raise ValueError(f"{folder} holds web pages that sparsecore did not write; choose another folder.")
    make_folder(folder)
    check_writable([folder / "index.html", folder / "sparsecore.js"], [])
    files = building.site_files(lessons, n_jobs=min(cpu_count(), _MOST_PROCESSES))
    write_whole({folder / name: content for name, content in files.items()})
    size = sum(map(len, files.values())) / 1e6
    print(
        f"Wrote {len(files)} files, {size:.0f} MB in all. Open {folder / 'index.html'}, or put the folder on any host."
    )
