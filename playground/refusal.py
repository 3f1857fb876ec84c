"""The one error that is not a fault of ours."""

from typing import Literal

# Bad input, a full server, no connection, no model in this browser, no memory or storage for it, or a fault of ours.
Cause = Literal["refused", "busy", "lost", "no model", "no room", "fault"]


class Refusal(ValueError):
    """Bad input, or work that cannot be done just now. Its message is for the user; any other error is logged."""

    cause: Cause = "refused"
