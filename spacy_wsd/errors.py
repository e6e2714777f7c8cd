"""The exceptions that users can act on, and the argument checks that raise them."""

from importlib.util import find_spec
from math import inf
from numbers import Integral, Real
from typing import Any


class WsdError(ValueError):
    """Base class of this package's exceptions."""


class ModelError(WsdError):
    """A saved model is missing, damaged or of a newer format."""


class DataError(WsdError):
    """An asset, corpus, glossary or input file is invalid."""


class MissingExtraError(WsdError, ImportError):
    """An optional dependency is not installed."""


def require_extra(extra: str, *modules: str) -> None:
    """Check that `modules`, which the package extra `extra` installs, can be imported.

    Raises:
        MissingExtraError: If one of `modules` is not installed.
    """
    if missing := [name for name in modules if find_spec(name) is None]:
        raise MissingExtraError(
            f'Missing {", ".join(missing)}. In a clone of spacy-wsd, run: pip install ".[{extra}]"'
        )


def check_integer(name: str, value: Any, minimum: int, maximum: float = inf) -> None:
    """Check that the parameter `name` has an integer `value` in [`minimum`, `maximum`].

    Raises:
        WsdError: If `value` has another type or is out of range.
    """
    _check_range(name, value, Integral, minimum, maximum)


def check_number(name: str, value: Any, minimum: float, maximum: float = inf) -> None:
    """Check that the parameter `name` has a real `value` in [`minimum`, `maximum`].

    Raises:
        WsdError: If `value` has another type or is out of range.
    """
    _check_range(name, value, Real, minimum, maximum)


def _check_range(name: str, value: Any, type_: Any, minimum: float, maximum: float) -> None:
    if not (isinstance(value, type_) and minimum <= value <= maximum):
        type_name = "an integer" if type_ is Integral else "a number"
        bounds = f">= {minimum}" if maximum == inf else f"in [{minimum}, {maximum}]"
        raise WsdError(f"Expected {name} to be {type_name} {bounds}, got {value!r}.")
