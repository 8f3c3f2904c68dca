"""How large input may be. Each limit is far above real use, and keeps memory bounded."""

DOCUMENT_CHARACTERS = 50_000_000
"""A document's text."""
WHOLE_FILE_CHARACTERS = 250_000_000
"""A file that has to be parsed in one piece, such as JSON or HTML, and so also a line."""
COLUMNS = 20_000
NESTING = 100
"""Lists and objects inside a field."""
EXPANSION = 300
"""How many times its own size a compressed file may unpack to, once past `FREE_EXPANSION`."""
FREE_EXPANSION = 64_000_000
READER_MEMORY = 2_000_000_000
"""Bytes for a reader in a process of its own, on systems that can enforce it."""
