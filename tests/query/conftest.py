import pytest


@pytest.fixture
def holding(project):
    """Adds texts or records, whose ids are their places, and gives a function from query to ids."""

    def add(*items):
        records = [item if isinstance(item, dict) else {"text": item} for item in items]
        start = project.count() if project.path.exists() else 0
        numbered = [{"id": str(n), "text": "-", **each} for n, each in enumerate(records, start)]
        project.add(numbered, index=False)
        return lambda query: [int(each.id) for each in project.documents(query).documents]

    return add
