"""Findings as JSON, for other programs."""

from __future__ import annotations

import json

from hipify.project.run import Report

VERSION = 1
_KEYS = ("code", "severity", "path", "line", "column", "message", "remedy", "source_line")


def render(report: Report) -> str:
    totals = report.summary
    document = {
        "version": VERSION,
        "findings": [{key: getattr(finding, key) for key in _KEYS} for finding in report.findings],
        "summary": {
            "sources": totals.sources,
            "changed": totals.changed,
            "edits": totals.edits,
            "libraries": totals.libraries,
            "warps": totals.warps,
            "baselined": report.baselined,
        },
    }
    return json.dumps(document, indent=2) + "\n"
