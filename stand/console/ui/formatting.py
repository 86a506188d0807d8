"""Numbers and durations as short text."""

from stand.i18n import _, get_language

NO_VALUE = "–"


def format_integer(value: float) -> str:
    """A Russian reader takes a comma for the decimal point, so groups are separated by spaces."""
    return f"{value:,.0f}".replace(",", "\N{NO-BREAK SPACE}" if get_language() == "ru" else ",")


def format_count(value: float) -> str:
    return format_integer(value) if abs(value) >= 9.95 else f"{value:.1f}".removesuffix(".0")


def format_duration(seconds: float | None) -> str:
    if seconds is None:
        return NO_VALUE
    if seconds < 0.00995:
        return _("{value} ms", value=f"{seconds * 1000:.2g}" if seconds >= 0.00001 else 0)
    if seconds < 0.9995:
        return _("{value} ms", value=f"{seconds * 1000:.0f}")
    return _("{value} s", value=f"{seconds:.1f}")


def format_age(seconds: float) -> str:
    seconds = max(0, seconds)
    if seconds < 60:
        return _("{value} s", value=f"{seconds:.0f}")
    if seconds < 7200:
        return _("{value} min", value=f"{seconds // 60:.0f}")
    return _("{value} h", value=f"{seconds // 3600:.0f}")


def format_quantity(value: float | None, unit: str) -> str:
    """Format `value` in a Grafana unit: s, percentunit, bytes, or any other as a plain number."""
    if value is None:
        return NO_VALUE
    match unit:
        case "s":
            return format_duration(value)
        case "percentunit":
            return f"{format_count(value * 100)}%"
        case "bytes":
            return _("{value} MiB", value=format_integer(value / 2**20))
    return f"{value:.2g}" if abs(value) < 1 else format_count(value)
