"""/operations: the repairs and diagnostics that are not knobs, releases, SQL or Redis commands."""

from stand.console.controller import ConsoleController
from stand.console.ui.views.operations.orders import OrdersCard
from stand.console.ui.views.operations.provider import ProviderCard
from stand.console.ui.views.operations.services import ServicesCard
from stand.console.ui.widgets import add_box


def add_operations_view(controller: ConsoleController) -> None:
    with add_box("operations"):
        for card in (ServicesCard, ProviderCard, OrdersCard):
            with add_box("card padded stack"):
                card(controller)
