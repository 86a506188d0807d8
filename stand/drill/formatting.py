"""A phase as one line of text, for the terminal, the report and the console."""

from stand.drill.model import DEFAULT_STREAM_NAME, Drill, Phase
from stand.engine.actions.model import Action
from stand.i18n import _
from stand.knobs import format_knob_values
from stand.load.stream import Stream


def format_seconds(seconds: float, decimals: int = 0) -> str:
    return _("{seconds:g} s", seconds=round(seconds, decimals))


def format_phase(drill: Drill, phase: Phase) -> str:
    streams = [
        _format_stream(stream)
        if name == DEFAULT_STREAM_NAME
        else f"{name}: {_format_stream(stream)}"
        for name, stream in drill.get_load(phase).items()
    ]
    duration = format_seconds(phase.seconds, 3)
    if phase.until:
        duration = _("up to {seconds:g} s", seconds=phase.seconds)
    parts = [format_knob_values(phase.set), *map(_format_action, phase.do)]
    return "; ".join([*filter(None, parts), *(streams or [_("no load")]), duration])


def _format_action(action: Action) -> str:
    text = str(action)
    if action.action_name == "set":
        text = format_knob_values(action.knob_values)
    elif action.action_name == "price":
        text = _("product {product_id} now costs {price:g}", **dict(action.argument))
    return _("{action} at {seconds:g} s", action=text, seconds=action.at) if action.at else text


def _format_stream(stream: Stream) -> str:
    details = [stream.scenario, _format_arrivals(stream)]
    if stream.visits:
        details.append(_("{count} in all", count=stream.visits))
    if stream.retries:
        details.append(_("client retries {count}", count=stream.retries))
    if stream.gateway:
        details.append(_("through the gateway"))
    return ", ".join(details)


def _format_arrivals(stream: Stream) -> str:
    if stream.users:
        return _("closed loop of {count}", count=stream.users)
    if stream.herd and stream.every:
        return _("{count} at once every {seconds:g} s", count=stream.herd, seconds=stream.every)
    if stream.herd:
        return _("{count} at once", count=stream.herd)
    text = _("{rate:g} a second", rate=stream.rate)
    if stream.ramp_to is not None:
        text = _("{rate:g} to {final_rate:g} a second", rate=stream.rate, final_rate=stream.ramp_to)
    if stream.spike_to is not None:
        text = _("{arrivals} with a spike to {rate:g}", arrivals=text, rate=stream.spike_to)
    return text
