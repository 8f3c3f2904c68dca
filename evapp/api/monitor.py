"""How long work talks to whoever started it."""


class Monitor:
    """Hears about long work. This one is silent: subclass it to show progress or to cancel."""

    def progress(self, task: str, done: int, total: int | None = None) -> None:
        """Called often while `task` runs. Raise `Cancelled` to stop it."""

    def notice(self, message: str) -> None:
        """Something worth telling a person, which isn't a result or a failure."""
