"""Measurements on real sources. They download their inputs, and are not tests."""
