"""Checks as JUnit XML."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

from aicfit.models.gate.outcome import Check
from aicfit.wording import printable


def junit(subject: str, checks: Sequence[Check]) -> bytes:
    counts = {"tests": str(len(checks)), "failures": str(sum(not check.passed for check in checks)), "errors": "0"}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name=_text(f"aicfit check: {subject}"))
    for check in checks:
        case = ElementTree.SubElement(suite, "testcase", classname="aicfit.check", name=_text(check.title))
        message = _text(check.message)
        if check.passed:
            ElementTree.SubElement(case, "system-out").text = message
        else:
            ElementTree.SubElement(case, "failure", message=message).text = message
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _text(words: str) -> str:
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(words))  # XML forbids these, and control characters
