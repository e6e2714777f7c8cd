"""Print metrics, and save them as JSON."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from wasabi import table

from ..errors import DataError
from .output_files import open_output


def print_table(columns: Mapping[str, Mapping[str, float]]) -> None:
    """Print `columns`, each a mapping from row name to value, side by side."""
    names = next(iter(columns.values()))
    rows = [(name, *(column.get(name, "") for column in columns.values())) for name in names]
    aligns: list[Any] = ["l", *"r" * len(columns)]
    print(table(rows, header=("", *columns), divider=True, aligns=aligns, max_col=60))


def save_report(report: Mapping[str, Any], output: Path | None) -> None:
    """Write `report` to the JSON file `output`, unless that is None."""
    if output:
        output.parent.mkdir(parents=True, exist_ok=True)
        with open_output(output) as file:
            file.write(f"{json.dumps(report, indent=2)}\n".encode())


def print_and_save(report: Mapping[str, Any], output: Path | None) -> None:
    """Print `report` as JSON, and write it to `output` unless that is None."""
    print(json.dumps(report, indent=2))
    save_report(report, output)


def add_to_report(report: Mapping[str, Any], output: Path | None) -> None:
    """Print `report`, and merge it into the JSON file `output` unless that is None.

    Raises:
        DataError: If `output` exists and is not a JSON object.
    """
    print(json.dumps(report, indent=2))
    try:
        earlier = dict(json.loads(output.read_bytes())) if output and output.exists() else {}
    except (ValueError, TypeError) as error:
        raise DataError(f"{output}: is not a JSON object, so metrics cannot be added.") from error
    save_report(earlier | dict(report), output)
