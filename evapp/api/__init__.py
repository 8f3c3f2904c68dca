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
from evapp.api.rankers import Boost, Candidates, Index, Query, Ranker, Reranker, Scores, Space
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
    "Boost",
    "Cancelled",
    "Candidates",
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
    "Index",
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
    "Query",
    "Ranker",
    "Reader",
    "Record",
    "Representation",
    "Reranker",
    "Row",
    "Scores",
    "Space",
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
