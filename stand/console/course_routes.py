"""The routes by which the command line shares the progress and the course file with the console."""

from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Body, HTTPException
from pydantic import Base64Bytes

from stand.console.controller import ConsoleController
from stand.course.sharing import store_course_file
from stand.engine.progress import merge_progress, parse_progress


def add_course_routes(router: APIRouter, controller: ConsoleController) -> None:
    @router.post("/progress")
    def exchange_progress(document: Annotated[dict[str, Any], Body()]) -> Any:
        """Merge the caller's progress into the console's, and return the merged progress."""
        try:
            progress = parse_progress(document)
        except ValueError as error:
            raise HTTPException(422, str(error)) from None
        return msgspec.to_builtins(merge_progress(controller.stand_directory, progress))

    @router.put("/course", status_code=204)
    def replace_course(content: Annotated[Base64Bytes, Body(embed=True)]) -> None:
        if controller.is_in_container:  # otherwise it reads the caller's own file
            store_course_file(controller.stand_directory, content)
