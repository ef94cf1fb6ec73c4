"""This installation: where its key and its database are."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from society.errors import BadInput
from society.log.keys import Keys

if TYPE_CHECKING:
    from society.runtime.runner import Runner
    from society.runtime.store import Store


class Home:
    """Nothing is created until it is needed."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        if folder := folder or os.environ.get("TARMAC_HOME"):
            self.path = Path(folder).expanduser().resolve()
        else:
            from platformdirs import user_data_path

            self.path = user_data_path("tarmac")
        shared_key = os.environ.get("TARMAC_SIGNING_KEY_FILE")
        self.is_key_given = bool(shared_key)
        self.key_file = Path(shared_key).expanduser() if shared_key else self.path / "signing.key"
        self.database_file = self.path / "tarmac.db"  # Unless TARMAC_DB_URL is set.

    def folder(self, name: str = "") -> Path:
        try:
            for path in (self.path, self.path / name):
                path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError, PermissionError) as error:
            raise BadInput(f"Cannot use {self.path}: {error.strerror}. Set TARMAC_HOME to a folder of yours.") from None
        return self.path / name

    @property
    def has_key(self) -> bool:
        """Whether `keys` would only read."""
        return self.is_key_given or self.key_file.exists()

    @property
    def has_store(self) -> bool:
        return not self.is_database_in_home or self.database_file.exists()

    @property
    def is_database_in_home(self) -> bool:
        return not os.environ.get("TARMAC_DB_URL")

    def forget(self) -> None:
        """Lets go of the key and the database, whose files are being replaced."""
        if store := vars(self).get("store"):
            store.engine.dispose()
        for name in ("keys", "store", "runner"):
            vars(self).pop(name, None)

    @cached_property
    def keys(self) -> Keys:
        # A key file that was named but is missing is a mistake. Making a new key would hide it.
        if self.is_key_given:
            return Keys.load(self.key_file)
        self.folder()
        return Keys.load_or_create(self.key_file)

    @cached_property
    def store(self) -> "Store":
        from sqlalchemy import URL

        from society.runtime.store import Store

        if url := os.environ.get("TARMAC_DB_URL"):
            return Store(url)
        self.folder()
        return Store(URL.create("sqlite", database=str(self.database_file)))

    @cached_property
    def runner(self) -> "Runner":
        from society.runtime.runner import Runner

        return Runner(self.store, self.keys)
