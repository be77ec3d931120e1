"""Build and read table files for tests. The values in tests/reference/tables are synthetic."""

import io
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import core

TABLES_DIRECTORY = Path(__file__).parents[1] / "reference" / "tables"
PENGUINS_RAW_PATH = TABLES_DIRECTORY.with_name("penguins-raw.csv")
CLEAN_CSV = (TABLES_DIRECTORY / "clean.csv").read_text()
CLEAN_TABLE = pd.read_csv(TABLES_DIRECTORY / "clean.csv")
NORMAL_TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=list("aby"))
FAST_QUERY = {"trials": 2, "max_width": 40}


def sample_quick_cases(cases, step):
    """Return `cases` for `parametrize`, with all but one in every `step` marked as slow."""
    return [
        pytest.param(
            *case if isinstance(case, tuple) else [case],
            marks=pytest.mark.slow if index % step else (),
        )
        for index, case in enumerate(cases)
    ]


def read_content(content):
    """Call `read_table` on `content`, which is a file's text or bytes."""
    return core.read_table(io.BytesIO(content.encode() if isinstance(content, str) else content))


def load_bytes(content):
    """Return the file bytes of `content`: bytes, a DataFrame, or a name in `TABLES_DIRECTORY`."""
    if isinstance(content, pd.DataFrame):
        return content.to_csv(index=False).encode()
    return content if isinstance(content, bytes) else (TABLES_DIRECTORY / content).read_bytes()


def join_lines(header, *rows):
    return "\n".join([header, *rows])


def make_workbook(*sheets):
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
    workbook.save(file)
    return file.getvalue()
