"""Trains, calibrates, stores and measures classifiers, and predicts with them."""
