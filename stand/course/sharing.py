"""Copy the instructor's course file to a console in a container, which cannot read the host's."""

import base64
from contextlib import suppress

from stand.client import StandClient
from stand.course.file import get_custom_path
from stand.engine.progress import SYNC_TIMEOUT_SECONDS
from stand.errors import StandError
from stand.external_messages import format_os_error
from stand.folder import Folder
from stand.i18n import _


async def send_course_file(stand_directory: Folder) -> None:
    """Call it with a valid file. If the console is unavailable, a later call catches up."""
    path, client = get_custom_path(stand_directory), StandClient.of(stand_directory)
    body = {"content": base64.b64encode(path.read_bytes() if path.exists() else b"").decode()}
    with suppress(StandError):
        await client.request_json(
            "console", "PUT", "/admin/course", body, timeout=SYNC_TIMEOUT_SECONDS
        )


def store_course_file(stand_directory: Folder, content: bytes) -> None:
    """An empty `content` restores the default course."""
    path = get_custom_path(stand_directory)
    try:
        if content:
            temporary_path = path.with_suffix(".draft")
            temporary_path.write_bytes(content)
            temporary_path.replace(path)
        else:
            path.unlink(missing_ok=True)
    except OSError as error:
        message = _(
            "cannot save the course in {path}: {error}", path=path, error=format_os_error(error)
        )
        raise StandError(message) from None
