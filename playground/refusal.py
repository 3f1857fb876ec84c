"""The one error that is the input's fault."""


class Refusal(ValueError):
    """Bad input. Its message is for the user; any other error is a fault of ours, and is logged."""
