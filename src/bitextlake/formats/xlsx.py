"""Writes a sheet for people to fill in."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


def xml_safe(text: str) -> str:
    return _NOT_XML.sub(" ", text)


def workbook(
    widths: Mapping[str, int],
    rows: Iterable[Sequence[str]],
    choices: Mapping[str, Sequence[str]] | None = None,
    instructions: Sequence[Sequence[str]] = (),
) -> bytes:
    """Every cell is text, and stays text when it is edited. A column with `choices` gets a list to pick from."""
    from openpyxl import Workbook  # noqa: PLC0415
    from openpyxl.styles import Alignment, Font  # noqa: PLC0415
    from openpyxl.utils import get_column_letter  # noqa: PLC0415
    from openpyxl.worksheet.datavalidation import DataValidation  # noqa: PLC0415

    book, wrapped = Workbook(), Alignment(wrap_text=True, vertical="top")
    sheets = [(book.active, [list(widths), *rows], list(widths.values()))]
    sheets += [(book.create_sheet("Instructions"), list(instructions), [12, 40, 90])] if instructions else []
    for sheet, content, sizes in sheets:
        for number, row in enumerate(content, 1):
            for column, text in enumerate(row, 1):
                cell = sheet.cell(number, column, _LIKE_AN_ESCAPE.sub("_x005F_", xml_safe(text)) or None)
                cell.data_type, cell.number_format, cell.alignment = "s", "@", wrapped
                cell.quotePrefix = text.startswith(("=", "+", "-", "@"))
        for column, width in enumerate(sizes, 1):
            sheet.column_dimensions[get_column_letter(column)].width = width
            sheet.cell(1, column).font = Font(bold=True)
        sheet.freeze_panes = "A2"
    for name, values in (choices or {}).items():
        letter = get_column_letter(list(widths).index(name) + 1)
        cells = f"{letter}2:{letter}{book.active.max_row}"
        book.active.add_data_validation(
            DataValidation("list", formula1=f'"{",".join(values)}"', allow_blank=True, sqref=cells)
        )
    content_stream = io.BytesIO()
    book.save(content_stream)
    return content_stream.getvalue()
