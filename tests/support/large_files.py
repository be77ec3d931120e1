"""Build files at and beyond the upload limits, each with the text expected on the page."""

import io
import zipfile

import numpy as np
import pandas as pd

from .table_files import make_workbook

SUCCESS_TEXT = "Predicting"


def make_csv(row_count, column_count, format_cell):
    """Return CSV text whose last column is a digit. Other cells are `format_cell(0..999)`."""
    cell_texts = np.array([format_cell(number) for number in range(1000)], object)
    numbers = np.random.default_rng(0).integers(1000, size=(row_count, column_count))
    lines = [",".join([*cell_texts[row[1:]], str(row[0] % 10)]) for row in numbers]
    return "\n".join([",".join(f"c{j}" for j in range(column_count)), *lines])


def make_raw_workbook(rows, texts):
    """Return an xlsx file built from the XML of each row and the shared strings `texts`."""
    template, file = zipfile.ZipFile(io.BytesIO(make_workbook())), io.BytesIO()
    parts = {name: template.read(name) for name in template.namelist()}
    sheet = "".join(f"<row>{row}</row>" for row in rows)
    shared = "".join(f"<si><t>{text}</t></si>" for text in texts)
    parts["xl/worksheets/sheet1.xml"] = f"<worksheet><sheetData>{sheet}</sheetData></worksheet>"
    parts["xl/sharedStrings.xml"] = f"<sst>{shared}</sst>"
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def make_repeated_text_workbook(text, row_count):
    cells = (
        f'<c t="s"><v>0</v></c><c><v>{i % 7}</v></c><c><v>{i % 9}</v></c>' for i in range(row_count)
    )
    header = "".join(f'<c t="s"><v>{j}</v></c>' for j in (1, 2, 3))
    return make_raw_workbook([header, *cells], [text, *"abc"])


def make_dense_workbook(row_count, column_count):
    lines = [line.split(",") for line in make_csv(row_count, column_count, str).splitlines()]
    header = "".join(f'<c t="s"><v>{j}</v></c>' for j in range(column_count))
    cells = ("".join(f"<c><v>{cell}</v></c>" for cell in line) for line in lines[1:])
    return make_raw_workbook([header, *cells], lines[0])


def format_date(number, date_format):
    return (pd.Timestamp("2020-01-01") + pd.Timedelta(hours=31 * number)).strftime(date_format)


LARGE_FILES = {
    "a long text repeated": (
        lambda: make_repeated_text_workbook("x" * 30_000, 20_000),
        "more than 300 MB",
    ),
    "a shorter text repeated": (
        lambda: make_repeated_text_workbook("x" * 1000, 100_000),
        "50 MB of text",
    ),
    "the most text in a sheet": (
        lambda: make_repeated_text_workbook("x" * 240 + "１😀", 199_000),
        SUCCESS_TEXT,
    ),
    "the largest workbook": (lambda: make_dense_workbook(17_500, 200), SUCCESS_TEXT),
    "a larger workbook": (lambda: make_dense_workbook(30_000, 200), "more than 300 MB"),
    "a stray cell": (
        lambda: make_workbook([["a", "b"], *[[]] * 90_000, {"GA": 1}]),
        "stray cells",
    ),
    "many sheets": (
        lambda: make_workbook(*[[["a", "b"], *[["x", "y"]] * 3]] * 2000),
        "first 20 sheets",
    ),
    "long cells": (lambda: make_csv(30, 3, lambda n: "a" * 60_000 + "bc"[n % 2]), SUCCESS_TEXT),
    "long digits": (lambda: make_csv(150, 2, lambda n: "1" * 120_000 + "bc"[n % 2]), SUCCESS_TEXT),
    "one line": (lambda: "ab," * 6_900_000, "130,000 characters"),
    "one row of many lines": (lambda: '"\n",ab,ab,"\n",ab,' * 500_000, "line 1 has"),
    "long names": (lambda: make_csv(100, 200, str).replace("c", "c" * 640), SUCCESS_TEXT),
    "longer names": (
        lambda: make_csv(100, 200, str).replace("c", "c" * 90_000),
        "130,000 characters",
    ),
    "empty lines": (lambda: make_csv(30, 3, str) + "\n" * 20_000_000, "1,100,000 lines"),
    "the most empty rows": (
        lambda: make_csv(30, 18, str) + ("\n" + "," * 17) * 1_099_000,
        SUCCESS_TEXT,
    ),
    "the most cells": (lambda: make_csv(40_000, 200, lambda n: str(n % 10)), SUCCESS_TEXT),
    "gaps": (lambda: make_csv(100_000, 200, lambda n: "" if n > 9 else str(n)), "8,000,000 cells"),
    "the most rows, and an emoji": (
        lambda: "😀" + make_csv(200_000, 40, lambda n: str(n % 10)),
        SUCCESS_TEXT,
    ),
    "the most letters": (lambda: make_csv(200_000, 40, lambda n: "abc"[n % 3]), SUCCESS_TEXT),
    "dates": (
        lambda: make_csv(200_000, 4, lambda n: format_date(n, "%d %B %Y %I:%M:%S %p")),
        SUCCESS_TEXT,
    ),
    "UTF-16": (
        lambda: make_csv(100_000, 50, lambda n: "０１２"[n % 3]).encode("utf-16"),
        SUCCESS_TEXT,
    ),
    "Windows-1252": (
        lambda: make_csv(200_000, 3, lambda n: "€" * (49 + n % 2)).encode("cp1252"),
        SUCCESS_TEXT,
    ),
    "many categories": (lambda: make_csv(3000, 200, lambda n: f"k{n % 20}"), "3,980 inputs"),
    "the most categories": (lambda: make_csv(3000, 34, lambda n: f"k{n % 20}"), SUCCESS_TEXT),
    "the most columns": (lambda: make_csv(2600, 3000, lambda n: str(n % 10)), SUCCESS_TEXT),
    "the most columns, of few rows": (lambda: make_csv(19, 3000, str), SUCCESS_TEXT),
    "columns of dates": (
        lambda: make_csv(100, 3000, lambda n: format_date(n, "%d-%b-%y")),
        SUCCESS_TEXT,
    ),
    "more columns": (lambda: make_csv(30, 30_000, lambda n: "1"), "characters"),
    "spaces": (
        lambda: make_csv(200_000, 40, lambda n: str(n % 10)).replace(",", " "),
        SUCCESS_TEXT,
    ),
    "categories of few rows": (lambda: make_csv(500, 200, lambda n: f"k{n % 20}"), SUCCESS_TEXT),
}
