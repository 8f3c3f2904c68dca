import docx
import pytest

import evapp
from evapp.testing import check_reader

MAIL = "From: shop@example.com\nSubject: Late\n\nWhere is the parcel?\n"
SAMPLES = {
    "json": '[{"text": "late parcel"}]',
    "text": "late parcel",
    "lines": "late parcel\nlost card\n",
    "markdown": "# Late\n\nparcel",
    "html": "<p>late parcel</p>",
    "eml": MAIL,
    "mbox": f"From shop@example.com Mon Jan  5 09:00:00 2026\n{MAIL}",
}


@pytest.mark.parametrize("name", [spec.name for spec in evapp.plugins().specs("reader")])
def test_every_bundled_reader_keeps_the_contract(name, project, pdf, tmp_path):
    sample = tmp_path / "sample"
    if name in SAMPLES:
        sample.write_text(SAMPLES[name])
    elif name == "pdf":
        sample.write_bytes(pdf("late parcel"))
    elif name == "docx":
        document = docx.Document()
        document.add_paragraph("late parcel")
        document.save(sample)
    else:
        project.add(["late parcel"], index=False)
        project.export(sample, format=name)
    check_reader(name, sample)
