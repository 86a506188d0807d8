"""A limit on the bytes that one connection receives, so that no result exhausts the console."""

from stand.console.terminal.results import StatementError
from stand.i18n import _

MAX_RECEIVED_KILOBYTES = 512


class OutputLimit:
    def __init__(self) -> None:
        self._remaining_bytes = MAX_RECEIVED_KILOBYTES * 1024

    def count_bytes(self, byte_count: int) -> None:
        self._remaining_bytes -= byte_count
        if self._remaining_bytes < 0:
            message = _("the script was stopped: its output exceeds {limit} KiB")
            raise StatementError(message.format(limit=MAX_RECEIVED_KILOBYTES))
