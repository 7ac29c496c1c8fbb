"""What the page may ask."""

from typing import Annotated, Any

from pydantic import BaseModel, Field

from ..runtime.packed_tables import Reading


class Request(BaseModel):
    """`query` is the last link that was drawn. `Work` explains `keys` and `table`."""

    query: str = ""
    keys: Annotated[dict[str, str], Field(max_length=64)] = {}
    table: str | None = None


class Change(BaseModel):
    control: Annotated[str, Field(max_length=80)]
    value: Any = None
    typed: bool = False  # if refused it stays in its field, and comes again with later changes


class MainRequest(Request):
    changes: Annotated[list[Change], Field(max_length=32)] = []


class PanelRequest(Request):
    panel: str
    file: str | None = None
    address: Annotated[str, Field(max_length=500)] = ""


class SettleRequest(PanelRequest):
    """The panel "" stands for the main plot."""


class UploadRequest(Request):
    name: str
    contents: str  # a data URL
    reading: Reading = Reading()
