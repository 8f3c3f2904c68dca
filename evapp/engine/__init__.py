"""One open corpus: its analysis, index, label log and representations."""
