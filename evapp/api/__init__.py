"""All that a plugin may import from evapp. It loads no numeric library."""

from evapp.api.classifiers import Classifier, Evidence, Examples, Explains, Learned
from evapp.api.documents import Documents, Tokenizer, Tokens, Vocabulary
from evapp.api.errors import (
    Cancelled,
    EvappError,
    NeedsConfirming,
    NotFound,
    PluginError,
    StorageError,
    UsageError,
)
from evapp.api.files import Content, InputFile, Loss, Reader, Row, Writer
from evapp.api.hooks import hookimpl
from evapp.api.monitor import Monitor
from evapp.api.records import Problem, Record
from evapp.api.representations import (
    Context,
    EmbedsQueries,
    Fitted,
    HasTopics,
    KnowsWords,
    Matrix,
    Representation,
    State,
    Topic,
)
from evapp.api.specs import API_VERSION, Option, Spec, Trait
from evapp.api.strategies import Pool, Strategy

__all__ = [
    "API_VERSION",
    "Cancelled",
    "Classifier",
    "Content",
    "Context",
    "Documents",
    "EmbedsQueries",
    "EvappError",
    "Evidence",
    "Examples",
    "Explains",
    "Fitted",
    "HasTopics",
    "InputFile",
    "KnowsWords",
    "Learned",
    "Loss",
    "Matrix",
    "Monitor",
    "NeedsConfirming",
    "NotFound",
    "Option",
    "PluginError",
    "Pool",
    "Problem",
    "Reader",
    "Record",
    "Representation",
    "Row",
    "Spec",
    "State",
    "StorageError",
    "Strategy",
    "Tokenizer",
    "Tokens",
    "Topic",
    "Trait",
    "UsageError",
    "Vocabulary",
    "Writer",
    "hookimpl",
]
