"""Features that were computed before, on disk. A store that fails costs time, and nothing else."""

import os
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

STORE_VARIABLE = "MILVIZ_FEATURE_CACHE"
_TABLE = "CREATE TABLE IF NOT EXISTS features (key BLOB PRIMARY KEY, value BLOB, checksum INTEGER)"


class DiskStore:
    """One SQLite file, so that a batch is written whole or not at all, from any process."""

    def __init__(self, name: str) -> None:
        import pooch

        folder = os.environ.get(STORE_VARIABLE) or Path(pooch.os_cache("milviz"), "features")
        self._path = Path(folder, f"{name}.sqlite")

    def read(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        query = f"SELECT * FROM features WHERE key IN ({', '.join('?' * len(keys))})"
        rows = []
        with suppress(OSError, sqlite3.Error), self._opened() as database:
            rows = database.execute(query, keys).fetchall()
        return {key: value for key, value, checksum in rows if zlib.crc32(value) == checksum}

    def write(self, values: Mapping[bytes, bytes]) -> None:
        rows = [(key, value, zlib.crc32(value)) for key, value in values.items()]
        with suppress(OSError, sqlite3.Error), self._opened() as database:
            database.executemany("REPLACE INTO features VALUES (?, ?, ?)", rows)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._path)) as database, database:
                # Waiting for the disk would take longer than the network. Checksums stand in.
                database.execute("PRAGMA synchronous = OFF")
                database.execute(_TABLE)
                yield database
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
                self._path.unlink()
            raise
