"""Deploy releases of the shop through its admin API. shop/rollout/ is the other side."""

DEFAULT_GATE_SECONDS = 30
