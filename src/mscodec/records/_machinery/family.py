"""The names of the families of records, for type checkers."""

from typing import Literal

HostFamily = Literal["api_event", "compact", "additional", "variable"]
Family = Literal[HostFamily, "device"]
#: A runtime tells the two halves of `api_event` apart, and their names will do for it.
FamilyName = Literal[Family, "api", "event"]
