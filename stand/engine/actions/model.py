"""One item of a list of actions in a YAML file."""

from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, create_model, model_validator

from stand.engine.actions.kind import ActionContext, ActionKind
from stand.engine.actions.table import ACTION_KINDS
from stand.i18n import _
from stand.knobs import KnobValues, format_knob_values, format_value
from stand.load.stream import StrictModel

if TYPE_CHECKING:
    _ActionFields = StrictModel
else:
    _ActionFields = create_model(
        "ActionFields",
        __base__=StrictModel,
        **{name: (kind.argument_type | None, None) for name, kind in ACTION_KINDS.items()},
    )


class Action(_ActionFields):
    """It has a field for each key of ACTION_KINDS, of which exactly one is given."""

    at: float = Field(default=0, ge=0)

    @property
    def action_name(self) -> str:
        return self._list_given_names()[0]

    @property
    def argument(self) -> Any:
        return getattr(self, self.action_name)

    @property
    def kind(self) -> ActionKind:
        return ACTION_KINDS[self.action_name]

    @property
    def knob_values(self) -> KnobValues:
        return self.kind.get_knob_values(self.argument)

    async def run(self, context: ActionContext) -> None:
        await self.kind.run(context, self.argument)

    def __str__(self) -> str:
        name, argument = self.action_name.replace("_", " "), self.argument
        if argument is True:
            return name
        if isinstance(argument, dict):
            return f"{name} {format_knob_values(argument)}"
        return f"{name} {format_value(argument) if isinstance(argument, float) else argument}"

    def _list_given_names(self) -> list[str]:
        return [name for name in ACTION_KINDS if getattr(self, name)]

    @model_validator(mode="before")
    @classmethod
    def _expand_bare_name(cls, action: Any) -> Any:
        return {action: True} if isinstance(action, str) else action

    @model_validator(mode="after")
    def _require_single_action(self) -> Self:
        if len(self._list_given_names()) != 1:
            raise ValueError(_("must have exactly one of {names}", names=", ".join(ACTION_KINDS)))
        return self
