"""Find a fault by name: `dropped-index` is the Fault in `stand/faults/*/dropped_index.py`."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from stand.faults.fault import Fault
from stand.i18n import _
from stand.knobs import format_suggestion


@cache
def list_fault_modules() -> dict[str, str]:
    """The module of each fault, by the fault's name. Nothing is imported."""
    return {
        path.stem.replace("_", "-"): f"{__package__}.{path.parent.name}.{path.stem}"
        for path in sorted(Path(__file__).parent.glob("*/[!_.]*.py"))
    }


def get_fault_class(name: str) -> type[Fault]:
    modules = list_fault_modules()
    if name not in modules:
        message = _("{name} is not a fault", name=name[:60])
        raise ValueError(message + format_suggestion(name, modules))
    module = import_module(modules[name])
    (fault_class,) = (
        member
        for member in vars(module).values()
        if isinstance(member, type)
        and issubclass(member, Fault)
        and member.__module__ == module.__name__
    )
    return fault_class


class FaultSpec(BaseModel):
    """A fault as a file names it: `dropped-index`, or `{name: ..., PARAMETER: VALUE}`."""

    model_config = ConfigDict(extra="allow", frozen=True)

    name: str

    @property
    def parameters(self) -> Mapping[str, Any]:
        return self.model_extra or {}

    def create_fault(self) -> Fault:
        return get_fault_class(self.name).model_validate(self.parameters)

    def __str__(self) -> str:
        return " ".join([self.name, *(f"{key}={value}" for key, value in self.parameters.items())])

    @model_validator(mode="before")
    @classmethod
    def _expand_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _validate_parameters(self) -> Self:
        try:
            self.create_fault()
        except ValidationError as error:
            first = error.errors()[0]
            parameter = ".".join(map(str, first["loc"]))[:60]
            if first["type"] != "extra_forbidden":
                raise ValueError(f"{self.name}: {parameter}: {first['msg']}") from None
            message = _("the fault {name} has no parameter {parameter}")
            raise ValueError(
                message.format(name=self.name, parameter=parameter)
                + format_suggestion(parameter, get_fault_class(self.name).model_fields)
            ) from None
        return self
