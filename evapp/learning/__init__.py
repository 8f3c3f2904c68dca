"""Learns from labels, measures the result, and chooses what to label next."""
