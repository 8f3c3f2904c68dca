import pytest

from evapp.api import Monitor, Problem, Record
from evapp.ingest import ReadOptions, read_records
from evapp.registry import installed


class Read(Monitor):
    """All that came of reading something."""

    def __init__(self, inputs, need_text=True, **options):
        self.notices = ""
        items = list(
            read_records(inputs, installed(), ReadOptions(**options), self, need_text=need_text)
        )
        self.records = [item for item in items if isinstance(item, Record)]
        self.problems = [item for item in items if isinstance(item, Problem)]
        self.texts = [record.text for record in self.records]
        self.pairs = [(record.id, record.text) for record in self.records]
        self.labels = [record.labels for record in self.records]

    def notice(self, message):
        self.notices += f"{message}\n"

    @property
    def record(self):
        assert not self.problems
        (record,) = self.records
        return record

    @property
    def problem(self):
        (problem,) = self.problems
        return problem


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Makes a file in the current folder, which is an empty one."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read():
    return Read


@pytest.fixture
def read_file(write):
    return lambda name, content, **options: Read(write(name, content), **options)


@pytest.fixture
def pdf():
    """The bytes of a PDF with a line of text on each page."""

    def pdf(*pages):
        kids = " ".join(f"{4 + 2 * place} 0 R" for place in range(len(pages)))
        objects = [
            "<</Type/Catalog/Pages 2 0 R>>",
            f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
            "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        ]
        for text in pages:
            drawing = f"BT /F1 12 Tf 72 720 Td ({text}) Tj ET"
            objects += [
                "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]"
                f"/Resources<</Font<</F1 3 0 R>>>>/Contents {len(objects) + 2} 0 R>>",
                f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream",
            ]
        body = "".join(f"{n} 0 obj\n{item}\nendobj\n" for n, item in enumerate(objects, 1))
        return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()

    return pdf
