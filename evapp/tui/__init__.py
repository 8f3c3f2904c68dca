"""The terminal UI. Worker processes import this package, so it loads nothing itself."""
