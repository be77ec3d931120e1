"""Build the homework's Excel workbook. CSV can't mark `=1+1` or `007` as text."""

import io
from collections.abc import Sequence

import xlsxwriter

from .models import Cell, Task


def build_workbook(rows: list[dict[str, Cell]], tasks: list[Task]) -> bytes:
    answer_columns = [name for name in rows[0] if name != "Link"]
    sheets: dict[str, list[Sequence[Cell]]] = {
        "Students": [["Code", "Link"], *([row["Code"], row["Link"]] for row in rows)],
        "Questions": [
            ["Question"],
            *([f"{n}. {task.question}"] for n, task in enumerate(tasks, 1)),
        ],
        "Answers": [answer_columns, *([row[name] for name in answer_columns] for row in rows)],
        "Marking": [
            ["Explanation"],
            *([f"{n}. {task.marking_guide}"] for n, task in enumerate(tasks, 1)),
        ],
    }
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        base_format = {"text_wrap": True, "valign": "top"}
        text_format, header_format = (
            workbook.add_format(base_format | {"num_format": "@"}),
            workbook.add_format(base_format | {"bold": True}),
        )
        link_format = workbook.add_format(base_format | {"font_color": "blue", "underline": 1})
        for name, (header, *data_rows) in sheets.items():
            sheet = workbook.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            sheet.write_row(0, 0, header, header_format)
            for column, title in enumerate(header):
                sheet.set_column(
                    column, column, 18 if name == "Answers" or title == "Code" else 120
                )
                for row, cell in enumerate((data_row[column] for data_row in data_rows), 1):
                    if title == "Link" and "://" in str(cell):
                        sheet.write_url(row, column, cell, link_format)
                    elif isinstance(cell, str):
                        sheet.write_string(row, column, cell, text_format)
                    elif cell is not None:
                        sheet.write_number(row, column, cell)
    return buffer.getvalue()
