"""/sql and /redis: run a script with restricted privileges, and show its results."""

import asyncio
import time
from collections import deque
from dataclasses import dataclass, field
from functools import partial

from nicegui import ui

from stand.console.controller import ConsoleController
from stand.console.terminal.results import StatementResult
from stand.console.terminal.runner import Language
from stand.console.ui.widgets import TemplateSection, add_box, add_button, add_text
from stand.errors import StandError
from stand.i18n import N_, _

MAX_OUTPUT_COUNT = 10
MAX_HISTORY_LENGTH = 50
EXAMPLES = {
    "sql": {
        N_("Sessions"): "SELECT pid, usename, application_name, state, wait_event, query\n"
        "FROM pg_stat_activity WHERE backend_type = 'client backend'",
        N_("Statements by total time"): "SELECT calls, round(total_exec_time) AS total_ms, query\n"
        "FROM pg_stat_statements ORDER BY total_exec_time DESC LIMIT 10",
        N_("A query's plan"): "EXPLAIN ANALYZE SELECT * FROM products WHERE id = 1",
        N_("A table's columns and indexes"): r"\d orders",
    },
    "redis": {
        N_("Server statistics"): "INFO stats",
        N_("Connected clients"): "CLIENT LIST",
        N_("Some keys"): "SCAN 0 COUNT 20",
    },
}
DESCRIPTIONS = {
    "sql": N_(
        "Each run is a new session of a restricted role. It stops at the first error, and an open "
        "transaction is rolled back."
    ),
    "redis": N_("One command a line, as a restricted user. A run stops at the first error."),
}
# The arrow keys also move the caret, so they go through the history only from the text's edge.
EMIT_HISTORY_STEP = """(event) => {
    const { value, selectionStart } = event.target;
    if (event.key === "ArrowUp" && !value.slice(0, selectionStart).includes("\\n")) emit(1);
    if (event.key === "ArrowDown" && !value.slice(selectionStart).includes("\\n")) emit(-1);
}"""


@dataclass(frozen=True, eq=False)
class Output:
    started_at: float
    duration_seconds: float
    results: list[StatementResult]


@dataclass
class TerminalState:
    """It belongs to the browser's tab, so it outlives a visit to another view. Newest first."""

    history: list[str] = field(default_factory=list)
    outputs: deque[Output] = field(default_factory=lambda: deque(maxlen=MAX_OUTPUT_COUNT))
    cancel_event: asyncio.Event | None = None  # while a script runs


class TerminalView:
    def __init__(self, controller: ConsoleController, language: Language) -> None:
        self._controller, self._language = controller, language
        self._state: TerminalState = ui.context.client.storage.setdefault(language, TerminalState())
        self._history_index, self._draft = -1, ""  # -1 selects the draft
        self._sections: dict[Output, TemplateSection] = {}
        with add_box("card padded stack"):
            self._add_editor()
            with add_box("summary-line"):
                self._run = add_button(_("Run"), self._run_script, "play_arrow", primary=True)
                self._cancel = add_button(_("Cancel"), self._cancel_script, "stop")
                with add_button(_("Examples"), lambda: None, "lightbulb"), ui.menu():
                    for title, script in EXAMPLES[language].items():
                        ui.menu_item(_(title), partial(self._editor.set_value, script))
                self._history = add_button(_("Earlier commands"), lambda: None, "history")
                with self._history:
                    self._history_menu = ui.menu().classes("script-history")
            add_text(_(DESCRIPTIONS[language]), "muted")
        self._error = TemplateSection()
        self._outputs = add_box("stack")
        self._fill_history_menu()
        self.refresh()

    def refresh(self) -> None:
        is_running = self._state.cancel_event is not None
        self._cancel.enabled, self._history.enabled = is_running, bool(self._state.history)
        if self._run.props.get("loading") != is_running:
            self._run.props["loading"] = is_running
        for output in self._sections.keys() - set(self._state.outputs):
            self._sections.pop(output).delete()
        for output in reversed(self._state.outputs):
            if output not in self._sections:
                with self._outputs:
                    section = self._sections[output] = TemplateSection("card script-output")
                section.render_template("script_output.html", output=output)
                section.move(target_index=0)

    def _add_editor(self) -> None:
        label = _("SQL statements") if self._language == "sql" else _("Redis commands")
        self._editor = ui.textarea(label, placeholder=_("Enter runs; Shift+Enter adds a line"))
        self._editor.props(
            "outlined autogrow autofocus stack-label spellcheck=false autocapitalize=off"
        ).classes("script-editor")
        self._editor.on("keydown.enter.exact.prevent", self._run_script)
        self._editor.on(
            "keydown", lambda event: self._recall_script(event.args), js_handler=EMIT_HISTORY_STEP
        )

    async def _run_script(self) -> None:
        state, script = self._state, self._editor.value or ""
        if state.cancel_event or not script.strip():
            return
        state.cancel_event = asyncio.Event()
        state.history = list(dict.fromkeys([script, *state.history]))[:MAX_HISTORY_LENGTH]
        self._editor.value = self._error.content = ""
        self._history_index = -1
        self._fill_history_menu()
        self.refresh()
        started_at = time.time()
        try:
            self._controller.check_action_allowed()
            runner = self._controller.scripts
            results = await runner.run_script(self._language, script, state.cancel_event)
            state.outputs.appendleft(Output(started_at, time.time() - started_at, results))
        except StandError as error:
            self._error.render_error(error)
            self._editor.value = script
        finally:
            state.cancel_event = None
        if not self._outputs.is_deleted:
            self.refresh()

    def _cancel_script(self) -> None:
        if self._state.cancel_event:
            self._state.cancel_event.set()

    def _recall_script(self, step: int) -> None:
        index = self._history_index + step
        if -1 <= index < len(self._state.history):
            if self._history_index == -1:
                self._draft = self._editor.value or ""
            self._history_index = index
            self._editor.value = self._state.history[index] if index >= 0 else self._draft

    def _fill_history_menu(self) -> None:
        with self._history_menu.clear():
            for script in self._state.history:
                ui.menu_item(script[:200], partial(self._editor.set_value, script))
