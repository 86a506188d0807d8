"""A small JSON document that the worker processes of one service share."""

import fcntl
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

FORMAT_VERSION = 1


class SharedFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    def read_text(self) -> str:
        try:
            return self.path.read_text()
        except FileNotFoundError:
            return json.dumps({"version": FORMAT_VERSION})

    @contextmanager
    def edit_document(self) -> Iterator[dict[str, Any]]:
        """Edit under an exclusive lock. The file is replaced atomically, so readers need none."""
        with self.path.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            document = json.loads(self.read_text())
            yield document
            temporary_file = self.path.with_suffix(".draft")
            temporary_file.write_text(json.dumps(document))
            temporary_file.replace(self.path)
