"""The `leak_enabled` fault: a memory leak for students to find."""

import os

BYTES_PER_REQUEST = 10 * 1024


class MemoryLeak:
    def __init__(self) -> None:
        self._retained_blocks: list[bytes] = []

    def on_request(self, is_enabled: bool) -> None:
        if is_enabled:
            # DELIBERATE-FLAW 4: represents a cache or a debug list that is never trimmed.
            # Cure: leak_enabled=0. The bytes are random so that the OS cannot compress them.
            self._retained_blocks.append(os.urandom(BYTES_PER_REQUEST))
        elif self._retained_blocks:
            self._retained_blocks.clear()
