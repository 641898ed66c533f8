"""A folder of results: CSV tables, and a manifest that says how each study was run."""

import json
import platform
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from sparsecore.io.source import brief
from sparsecore.reproduce.inputs import SUBSTITUTE
from sparsecore.reproduce.jobs import versions
from sparsecore.reproduce.protocol import Outcome, Plan, digest

FORMAT = 1
MANIFEST = "manifest.json"
SHIPPED = Path(__file__).with_name("shipped")


@dataclass(frozen=True, eq=False)
class Result:
    command: str
    n_runs: int
    substitutes: bool
    tables: dict[str, pd.DataFrame]

    @property
    def scores(self) -> pd.DataFrame:
        return self.tables[""]


def read_manifest(folder: Path) -> dict[str, Any]:
    """Each study's entry. A folder with no manifest has none."""
    path = folder / MANIFEST
    try:
        manifest: Any = json.loads(path.read_bytes()) if path.exists() else {"format": FORMAT, "studies": {}}
        is_newer, studies = manifest["format"] > FORMAT, dict(manifest["studies"])
    except (OSError, ValueError, KeyError, TypeError):
        raise ValueError(f"{path} is not a manifest that 'sparsecore reproduce' wrote; use another folder.") from None
    if is_newer:
        raise ValueError(f"{path} was written by a later release of sparsecore; upgrade to read it.")
    return studies


def read_results(folder: Path = SHIPPED, only: str | None = None) -> dict[str, Result]:
    results = {}
    for name, entry in read_manifest(folder).items():
        if only not in (None, name):
            continue
        try:
            tables = {part: pd.read_csv(folder / f"{name}{part}.csv") for part in entry["tables"]}
            for part, columns in entry["tables"].items():
                if list(tables[part]) != columns:
                    raise ValueError(f"the columns of {name}{part}.csv have been changed")
            results[name] = Result(entry["command"], entry["runs"], entry["substitutes"], tables)
        except (OSError, ValueError, KeyError) as error:
            raise ValueError(f"The results of {name} cannot be read ({brief(error)}); run it again.") from None
    return results


def files_of(name: str, command: str, plan: Plan, data: Mapping[str, Any], outcome: Outcome) -> dict[str, bytes]:
    """The study's tables, and the folder's manifest with this study's entry in it."""
    entry = {
        "command": command,
        "runs": plan.n_runs,
        "seeds": {"scored": list(plan.seeds), "tuning": list(plan.extra_seeds)},
        "substitutes": any(SUBSTITUTE in each for each in data),
        "inputs": {label: digest(getattr(each, "members", each)) for label, each in data.items()},
        "versions": {"python": platform.python_version(), **versions()},
        "tables": {part: list(table) for part, table in outcome.tables.items()},
        "tuned": outcome.tuned,
    }
    manifest = {"format": FORMAT, "studies": read_manifest(plan.run.folder) | {name: entry}}
    files = {
        f"{name}{part}.csv": table.to_csv(index=False, float_format="%.5g", lineterminator="\n")
        for part, table in outcome.tables.items()
    }
    return {file: text.encode() for file, text in (files | {MANIFEST: json.dumps(manifest, indent=1) + "\n"}).items()}
