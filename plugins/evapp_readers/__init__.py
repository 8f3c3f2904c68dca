"""Readers for the files that people bring."""

from evapp.api import Option, Spec, Trait, hookimpl


def _reader(name: str, summary: str, target: str, endings: str = "", **more: tuple) -> Spec:
    extensions = tuple(endings.split())
    return Spec(name, summary, f"evapp_readers.{target}", extensions=extensions, **more)  # type: ignore[arg-type]


@hookimpl
def evapp_readers() -> list[Spec]:
    delimiter = Option("delimiter", "", "The character between cells, or 'tab'. Found if unset.")
    quotes = Option("quotes", True, "Whether a quote mark at the start of a cell encloses it.")
    sheet = Option("sheet", "", "The sheet's name. Unset, the only one that has usual columns.")
    key = Option("key", "", "The key of the list of records, where an object holds several.")
    isolated = (Trait.ISOLATED,)
    return [
        _reader("jsonl", "JSON Lines: an object on each line", "jsons:JsonLines", ".jsonl .ndjson"),
        _reader("json", "JSON: a list of objects", "jsons:Json", ".json", options=(key,)),
        _reader(
            "csv",
            "Tables with commas, semicolons, tabs or bars between cells",
            "delimited:Delimited",
            ".csv .tsv .tab",
            options=(delimiter, quotes),
        ),
        _reader("xlsx", "Excel workbooks", "xlsx:Xlsx", ".xlsx .xlsm", options=(sheet,)),
        _reader("ris", "References from databases and reference managers", "ris:Ris", ".ris"),
        _reader("text", "Plain text: a file is a document", "plain:Text", ".txt .text .rst"),
        _reader("lines", "Plain text: each line is a document", "plain:Lines"),
        _reader("markdown", "Markdown, titled by its heading", "plain:Markdown", ".md .markdown"),
        _reader("html", "The visible text of web pages", "html:Html", ".html .htm .xhtml"),
        _reader("pdf", "The text of PDFs, with page numbers", "pdf:Pdf", ".pdf", traits=isolated),
        _reader("docx", "Word documents", "docx:Docx", ".docx", traits=isolated),
        _reader("eml", "An email", "mail:Eml", ".eml"),
        _reader("mbox", "A mailbox: each email is a document", "mail:Mbox", ".mbox"),
    ]
