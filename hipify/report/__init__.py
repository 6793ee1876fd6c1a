"""Findings and summaries as text, JSON, SARIF, GitHub annotations and HTML."""
