"""The base of everything that is written to a log."""

from msgspec import Struct


class Value(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Defaults are left out, so a new field changes no old entry. An unknown field is refused."""
