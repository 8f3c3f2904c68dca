"""Writers for scripts, spreadsheets and reference managers."""

from evapp.api import Spec, hookimpl

_FORMATS = {
    "jsonl": ("JSON Lines, which imports back exactly", "jsonl:JsonLines"),
    "csv": ("CSV that Excel opens as UTF-8", "tables:Csv"),
    "tsv": ("The same, with tabs between cells", "tables:Tsv"),
    "xlsx": ("An Excel workbook", "tables:Xlsx"),
    "ris": ("References, with labels in a note", "ris:Ris"),
}


@hookimpl
def evapp_writers() -> list[Spec]:
    return [
        Spec(name, summary, f"evapp_writers.{target}", extensions=(f".{name}",))
        for name, (summary, target) in _FORMATS.items()
    ]
