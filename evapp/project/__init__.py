"""The Python API. Each module adds one group of verbs, and imports what they need on first use."""

from evapp.project.adding import Adding
from evapp.project.classifying import Classifying
from evapp.project.corpora import Corpora
from evapp.project.documents import DocumentVerbs
from evapp.project.evaluating import Evaluating
from evapp.project.exploring import Exploring
from evapp.project.exporting import Exporting
from evapp.project.labelling import Labelling
from evapp.project.matrices import Matrices
from evapp.project.querying import Querying
from evapp.project.queueing import Queueing
from evapp.project.searching import Searching
from evapp.project.taxonomy import Taxonomy
from evapp.project.upkeep import Upkeep


class Project(
    Adding,
    Classifying,
    Corpora,
    DocumentVerbs,
    Evaluating,
    Exporting,
    Exploring,
    Labelling,
    Matrices,
    Querying,
    Queueing,
    Searching,
    Taxonomy,
    Upkeep,
):
    """One corpus of a project file. Use it from one thread at a time; open more for others."""
