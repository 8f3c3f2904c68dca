"""People's decisions: the label log, undo, and the labels themselves."""
