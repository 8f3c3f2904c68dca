"""Active learning: what to label next, screening, and when to stop."""
