"""The errors that evapp reports to people. A message names the cause and the next step."""


class EvappError(Exception):
    """A failure that a person can act on."""


class UsageError(EvappError):
    """An unknown name or option, or a value that makes no sense."""


class NotFound(EvappError):
    """A project, corpus, document, label or model that isn't there."""


class NeedsConfirming(EvappError):
    """An action that would discard labels. Nothing has changed yet."""


class PluginError(EvappError):
    """A plugin that can't load, fails, or breaks its contract."""


class StorageError(EvappError):
    """A project file that is locked, read-only, full, damaged or not evapp's."""


class Cancelled(EvappError):
    """Raised by a monitor to stop long work. What was committed stays."""
