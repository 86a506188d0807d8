"""Run SQL and Redis commands as the console's views do."""

from stand.client import StandClient
from stand.console.terminal.runner import ScriptRunner


class Terminal:
    def __init__(self, stand, **options):
        self.runner = ScriptRunner(StandClient.of(stand.folder), **options)

    async def run_script(self, script, language="sql"):
        """The last result of a script that must succeed."""
        result = (await self.runner.run_script(language, script))[-1]
        assert not result.error, (result.statement, result.error)
        return result

    async def get_error(self, script, language="sql"):
        """The error of a script that must fail at its last statement."""
        result = (await self.runner.run_script(language, script))[-1]
        assert result.error, f"{script} was not refused: {result}"
        assert script.endswith(result.statement), result
        return result.error


async def apply_cure(stand, manager, actions):
    """Apply a cure as a team does: its SQL and Redis commands have restricted privileges."""
    for action in actions:
        is_script = action.action_name in ("sql", "redis")
        if is_script:
            await Terminal(stand).run_script(action.argument, action.action_name)
        await manager.get_session().apply_cure([] if is_script else [action])
