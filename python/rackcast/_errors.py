"""What the package raises and warns of."""


class Error(ValueError):
    """An input was refused. The message is that of the command line, with a line for each problem."""


class InputWarning(UserWarning):
    """An input was accepted, but may not mean what was intended."""


def kind_of(value: object) -> str:
    """Describes a value for a message. The value's own `repr` could be endless, or fail."""
    return "None" if value is None else f"a value of the type {type(value).__name__}"
