"""Widgets that show what they are given, and never touch a project."""
