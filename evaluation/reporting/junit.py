"""A verdict as JUnit XML, which CI servers show as a test for each rule."""

import re
from xml.etree import ElementTree

from evaluation.reporting.report import Report
from evaluation.reporting.text import report_lines

NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def junit_xml(report: Report) -> str:
    """A test fails for each reason of a hold or a review, so that the file agrees with the exit status."""
    name = f"{report['baseline']['name']} → {report['candidate']['name']}"
    suite = ElementTree.Element("testsuite", name=name)

    def case(rule: str, skipped: str = "") -> None:
        test = ElementTree.SubElement(suite, "testcase", classname="workbench.gate", name=rule, time="0")
        if messages := [reason["message"] for reason in report["reasons"] if reason["rule"] == rule]:
            failure = ElementTree.SubElement(test, "failure", type=report["verdict"], message=messages[0])
            failure.text = "\n".join(messages)
        elif skipped:
            ElementTree.SubElement(test, "skipped", message=skipped)

    for rule, found in report["rules"].items():
        case(rule, "" if found["result"] == "pass" else f"Not certain yet. {found['message']}")
    moot = "A rule fails, however these end." if report["verdict"] == "hold" else ""
    case("open", moot if any(report["open"].values()) else "")
    case("incomplete", moot if report["missing"] or report["holdout"]["missing"] else "")
    if report["holdout"]["sealed"]:
        case("holdout", "The holdout was not checked.")
    counts = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    suite.attrib |= {key: str(len(suite.findall(path))) for key, path in counts.items()}
    ElementTree.SubElement(suite, "system-out").text = "\n".join(report_lines(report))
    suites = ElementTree.Element("testsuites")
    suites.append(suite)
    ElementTree.indent(suites)
    text = NOT_XML.sub("\ufffd", ElementTree.tostring(suites, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'
