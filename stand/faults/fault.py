"""The interface of a fault: `prepare_undo`, then the journal is written, then `inject_fault`."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict

from stand.client import StandClient

if TYPE_CHECKING:
    from stand.faults.servers import Servers


@dataclass(frozen=True)
class FaultContext:
    client: StandClient
    servers: "Servers"
    # Runs a coroutine in the background. It is cancelled and awaited before `Fault.undo`.
    start_task: Callable[[Coroutine[Any, Any, object]], None]


class Fault(BaseModel):
    """The fields are the parameters, and each has a default. The file's name is the fault's."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    async def prepare_undo(self, context: FaultContext) -> Any:
        """Return the JSON value that `undo_fault` needs, such as an old setting. Change nothing."""

    async def inject_fault(self, context: FaultContext, undo_data: Any) -> None:
        """Make the change, and return when it is in effect."""
        raise NotImplementedError

    async def undo_fault(self, context: FaultContext, undo_data: Any) -> None:
        """Remove what is left of the change, and keep what the student has made.

        It may run in another process, more than once, and after a partial injection or a repair.
        """
