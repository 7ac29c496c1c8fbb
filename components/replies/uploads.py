"""Reading a file into a packed table."""

import base64

from abf_core.errors import InputError
from abf_core.tables import AmbiguousTable, read_table

from ..lessons.model import Library
from ..runtime.packed_tables import MAX_BYTES, MAX_ROWS, pack
from ..runtime.work import Reply, Work
from ..ui.markup import join, tag
from ..ui.panels.sharing.data import reading_fields
from .requests import UploadRequest


def upload_reply(request: UploadRequest, work: Work, _: Library) -> Reply:
    name = request.name[:80]
    try:
        try:
            data = base64.b64decode(request.contents.partition(",")[2])
        except ValueError:
            raise InputError("The upload was damaged on its way. Try again.") from None
        options = request.reading.model_dump()
        table = read_table(data, max_bytes=MAX_BYTES, max_rows=MAX_ROWS, **options)
        found = {"header": table.header_row, "transpose": table.transposed}
        packed = pack(name, table, request.reading.model_copy(update=found))
        own = work.keep_table(packed)
    except AmbiguousTable as error:
        choices = [
            tag("button", label, data_reread=error.option, value=value)
            for value, label in error.choices.items()
        ]
        return {"message": join(f"{name}: {error} ", choices)}
    except InputError as error:
        return {"message": join(f"{name}: {error}", tag("div.toolbar", reading_fields(request.reading)))}
    return {"table": {"id": own.id, "key": own.key, "packed": packed}}
