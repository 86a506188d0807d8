"""What the shop, its worker and the payment stub share: knobs, logs, metrics and traces."""

from servicekit.optional_imports import hide_module

hide_module("httpx._main")  # httpx's command line, which imports Rich and Pygments
hide_module("watchfiles")  # for uvicorn's --reload
