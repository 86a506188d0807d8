"""What `stand audit` and `stand dead-letters` do."""

from functools import partial

from stand import audit
from stand.console.controller import ConsoleController
from stand.console.ui.widgets import TemplateSection, add_action_button, add_box, add_text
from stand.i18n import _

MAX_DEAD_LETTER_COUNT = 50


class OrdersCard:
    def __init__(self, controller: ConsoleController) -> None:
        self._client = controller.client
        add_text(_("Orders and money"), "page-title")
        with add_box("summary-line"):
            add_action = partial(add_action_button, controller)
            add_action(_("Run the audit"), self._show_audit)
            add_action(_("List dead letters"), self._show_dead_letters)
            add_action(_("Replay dead letters"), self._replay_dead_letters)
        self._report = TemplateSection("stack")

    async def _show_audit(self) -> None:
        figures = await audit.read_audit(self._client)
        self._report.render_template(
            "audit.html",
            rows=audit.format_audit_rows(figures),
            verdict=audit.format_audit_verdict(figures),
            is_balanced=figures["balanced"],
        )

    async def _show_dead_letters(self, replayed_count: int | None = None) -> None:
        jobs = await audit.read_dead_letters(self._client)
        self._report.render_template(
            "dead_letters.html",
            jobs=jobs[:MAX_DEAD_LETTER_COUNT],
            total_count=len(jobs),
            replayed_count=replayed_count,
        )

    async def _replay_dead_letters(self) -> None:
        await self._show_dead_letters(await audit.requeue_dead_letters(self._client))
