"""How much is read, and the refusals beyond that."""

from explorer.model.table import check_row_count
from explorer.text import InputError

MAX_BYTES = 512 << 20
MAX_COLUMNS = 16_384  # as in a spreadsheet
MAX_CELLS = 150_000_000  # eight bytes each must fit in 2 GB


def check_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise InputError("The data is larger than the limit of {limit} MB.", limit=MAX_BYTES >> 20)


def check_shape(rows: int, columns: int = 1) -> None:
    check_row_count(rows)
    if columns > MAX_COLUMNS:
        raise InputError(
            "There are more columns than the limit of {limit}.", limit=f"{MAX_COLUMNS:,}"
        )
    if rows * columns > MAX_CELLS:
        raise InputError("There are more cells than the limit of {limit}.", limit=f"{MAX_CELLS:,}")
