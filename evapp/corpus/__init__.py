"""One corpus: its documents, their index, and the representations learned from them."""
