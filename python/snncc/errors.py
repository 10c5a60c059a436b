"""The package's exception."""


class Error(Exception):
    """snncc refuses a model, an option or an input, or a device has failed."""
