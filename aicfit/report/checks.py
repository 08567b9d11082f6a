"""The report of `check`, and its JUnit XML."""

import re
from typing import Any
from xml.etree import ElementTree

from aicfit.errors import counted, printable
from aicfit.records import Check, Gate, Noise
from aicfit.report.document import Column, Line, Report, Table, heading


def gate_report(gate: Gate) -> Report:
    failed = sum(not check.passed for check in gate.checks)
    lines = [
        Line(f"{_title(it)}: {it.message}", *(("pass", "green") if it.passed else ("FAIL", "bold red")), wrap=False)
        for it in gate.checks
    ]
    total = counted(len(gate.checks), "check")
    outcome = (
        Line(f"{failed:,} of {total}.", "Failed:", "bold red") if failed else Line(f"{total}.", "Passed:", "bold green")
    )
    keys = ["group"] * bool(gate.by) + ["name", "passed", "message"]
    table = Table(
        [Column(key, None, [getattr(it._replace(group=it.group or ""), key) for it in gate.checks]) for key in keys]
    )

    def document() -> dict[str, Any]:
        checks = ({key: getattr(check, key) for key in keys} for check in gate.checks)
        about = {"x": gate.x, "y": gate.y, "n": gate.n, "dropped": gate.dropped, **({"by": gate.by} if gate.by else {})}
        return {"passed": gate.passed, **about, "checks": checks, "notices": [it._asdict() for it in gate.notices]}

    return Report(
        [heading(_subject(gate), gate.n, gate.dropped, None, Noise(), True), None, *lines, None, outcome],
        table,
        document,
    )


def junit(gate: Gate) -> bytes:
    def text(words: str) -> str:
        return re.sub("[\ufffe\uffff]", "\ufffd", printable(words))  # XML forbids these, and control characters

    counts = {"tests": str(len(gate.checks)), "failures": str(sum(not it.passed for it in gate.checks)), "errors": "0"}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name=text(f"aicfit check: {_subject(gate)}"))
    for check in gate.checks:
        case = ElementTree.SubElement(suite, "testcase", classname="aicfit.check", name=text(_title(check)))
        outcome = ("system-out", {}) if check.passed else ("failure", {"message": text(check.message)})
        ElementTree.SubElement(case, *outcome).text = text(check.message)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _subject(gate: Gate) -> str:
    return f"{gate.y} against {gate.x}" + (f", by {gate.by}" if gate.by else "")


def _title(check: Check) -> str:
    return check.name if check.group is None else f"{check.name} ({check.group})"
