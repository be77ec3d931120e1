"""Declare settings. One declaration defines the widget, the query parameter and validation."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from .escaping import truncate_text
from .parameter_types import ParameterType

Role = Literal["", "seed", "repetitions", "size", "points", "step"]


@dataclass(frozen=True)
class Setting:
    name: str
    label: str
    default: Any
    kind: ParameterType
    help: str
    # Pages select settings by role: New sample changes "seed", the CPU limit reduces "repetitions"
    # and "size", a chart edits "points", and Next advances "step".
    role: Role = ""


def validate_argument[T](name: str, value: object, kind: ParameterType[T]) -> T:
    """Return `value` in its canonical type, or raise a `ValueError` that mentions `name`."""
    try:
        return kind.validate(value)
    except ValueError as error:
        raise ValueError(f"{name} must be {error}, not {truncate_text(repr(value))}.") from None


def define_field[T](default: T, label: str, kind: ParameterType, help: str, role: Role = "") -> T:
    """Define a dataclass field of a settings class. The setting takes the field's name.

    Parameters
    ----------
    default : T
        Default value.
    label : str
        Widget label.
    kind : ParameterType
        Valid values, and their query string format.
    help : str
        Widget tooltip.
    role : Role, default ""
        How page actions treat the setting. See `Setting.role`.

    Returns
    -------
    dataclasses.Field
        The field, typed as its value for the benefit of type checkers.
    """
    metadata = {"label": label, "kind": kind, "help": help, "role": role}
    return field(default=default, metadata=metadata)


def copy_field(settings_class: type, name: str, **overrides: Any) -> Any:
    """Define a field as a copy of `settings_class`'s field `name`, with `overrides` applied."""
    template = replace(get_declared_settings(settings_class)[name], **overrides)
    return define_field(
        template.default, template.label, template.kind, template.help, template.role
    )


def get_declared_settings(settings_class: type) -> dict[str, Setting]:
    """Return the `Setting` of each field of `settings_class`, keyed by name."""
    return {
        f.name: Setting(f.name, default=f.default, **f.metadata) for f in fields(settings_class)
    }


@dataclass(frozen=True)
class ValidatedSettings:
    """Base of the settings classes. Validates every field on construction."""

    def __post_init__(self) -> None:
        for name, kind in ((f.name, f.metadata["kind"]) for f in fields(self)):
            object.__setattr__(self, name, validate_argument(name, getattr(self, name), kind))


def require_settings_type(settings: object, *classes: type) -> None:
    """Raise `ValueError` unless `settings` is an instance of one of `classes`."""
    if not isinstance(settings, classes):
        expected = " or ".join(settings_class.__name__ for settings_class in classes)
        raise ValueError(f"settings must be a {expected}, not {type(settings).__name__}.")
