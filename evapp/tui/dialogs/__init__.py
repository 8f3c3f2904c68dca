"""Modal dialogs. Each gathers an answer; the screen that asked acts on it."""
