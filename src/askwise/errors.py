"""The one error that users are meant to see, and help with wording it."""

from collections.abc import Iterable
from numbers import Integral, Real


class InputError(ValueError):
    """A file, a table or an option cannot be used. The message names the cause and the fix."""


def quoted(values: Iterable[object], most: int = 6) -> str:
    """A few values for a message, cut short and with control characters spelled out."""
    texts = [str(value) for value in values]
    shown = ", ".join(repr(text if len(text) <= 40 else text[:37] + "...") for text in texts[:most])
    return shown + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def check_share(name: str, value: object, example: float) -> None:
    """None passes."""
    if value is not None and not (isinstance(value, Real) and 0 < float(value) < 1):
        raise InputError(f"{name} must lie between 0 and 1, as {example} does, not {value!r}.")


def check_whole(name: str, value: object, least: int, most: float = float("inf")) -> None:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        span = f"of {least} or more" if most == float("inf") else f"from {least} to {most:,}"
        raise InputError(f"{name} must be a whole number {span}, not {value!r}.")
