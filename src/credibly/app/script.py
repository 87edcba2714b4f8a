"""Values as the Python that gives them."""

import math

import numpy as np

_PLAIN = str, int, bool, type(None)


def arguments(*values: object, **keywords: object) -> str:
    """What cannot be written out, such as an array of weights, goes by its keyword's name."""
    written = [str(_literal(value)) for value in values]
    return ", ".join([*written, *(f"{name}={_literal(v) or name}" for name, v in keywords.items())])


def unwritten(keywords: dict[str, object]) -> list[str]:
    return [name for name, value in keywords.items() if _literal(value) is None]


def _literal(value: object) -> str | None:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float):
        return repr(value) if math.isfinite(value) else f"float('{value}')"
    if isinstance(value, np.ufunc) and getattr(np, name := value.__name__, None) is value:
        return f"np.{name}"
    if isinstance(value, dict):
        items = [(_literal(key), _literal(own)) for key, own in value.items()]
        joined = ", ".join(f"{key}: {own}" for key, own in items)
        return f"{{{joined}}}" if all(map(all, items)) else None
    if isinstance(value, tuple | list):
        parts = [_literal(own) for own in value]
        joined = ", ".join(map(str, parts))
        as_tuple = isinstance(value, tuple) and len(value) > 1
        return None if None in parts else f"({joined})" if as_tuple else f"[{joined}]"
    return repr(value) if isinstance(value, _PLAIN) else None
