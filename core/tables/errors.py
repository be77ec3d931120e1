"""Define the limits on a table, and the errors that report them."""

MIN_ROWS = 8
MIN_ROWS_TO_SPLIT = 20  # Smaller tables are scored by leave-one-out.
MAX_FILE_BYTES = 20 * 2**20
MAX_ROWS = 200_000
MAX_COLUMNS = 3000
MAX_CELLS = 8_000_000
MAX_LINES = 1_100_000  # Includes empty lines, of which a spreadsheet can save 1,048,576.
# Just under `csv.field_size_limit()`.
MAX_ROW_CHARACTERS = 130_000
# Bounds on a column's largest absolute value, so that sums of squares stay in float64 range.
MAX_MAGNITUDE, MIN_MAGNITUDE = 1e100, 1e-100

MAX_SHEETS = 20  # Number of sheets searched for a table.
MAX_SHEET_TEXT_BYTES = 50 * 2**20
MAX_WORKBOOK_MEMORY_BYTES = 300 * 10**6  # With the server's own memory, this stays under 600 MiB.
MAX_WORKBOOK_SECONDS = 30


class TableError(ValueError):
    """The table is unusable. The message gives the cause and the remedy, in Markdown."""


class NoTableError(TableError):
    """The file or sheet contains no numeric table."""


def make_row_limit_error() -> TableError:
    return TableError(f"The table has more than {MAX_ROWS:,} rows. Keep a sample of them.")


def make_column_limit_error() -> TableError:
    return TableError(
        f"The table has more than {MAX_COLUMNS:,} columns. Delete the ones you don't need."
    )


def make_row_length_error(line_number: int) -> TableError:
    return TableError(
        f"The row on line {line_number:,} has more than {MAX_ROW_CHARACTERS:,} characters. "
        "Shorten or delete its longest cells."
    )


def make_unclosed_quote_error(line_number: int) -> TableError:
    return TableError(
        f"Line {line_number:,} has a cell that runs on over the rows after it. "
        "Look for a quotation mark that isn't closed."
    )


def make_workbook_limit_error() -> TableError:
    return TableError(
        f"The workbook takes more than {MAX_WORKBOOK_MEMORY_BYTES // 10**6} MB or "
        f"{MAX_WORKBOOK_SECONDS} seconds to open. Delete long texts, and stray cells far from the "
        "table, or save the sheet as CSV."
    )


def make_no_table_error() -> TableError:
    return NoTableError(
        "This file is not a table. It needs rows of values in two or more columns, saved as text "
        "(such as CSV) or as a workbook (.xlsx, .xls or .ods) without a password."
    )
