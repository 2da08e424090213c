"""The configuration and rule pack in 1/stored/ still mean what they meant to the first release.

Usage: test_stored.py MSPROF_HOST

Saved models and the state of `watch` have their frozen samples in tests/saved and tests/watch.
"""

import sys
import unittest
from pathlib import Path

from programs import analyse, ask

HOST = sys.argv[1]
TESTS = Path(__file__).resolve().parents[1]
STORED = TESTS / "abi" / "1" / "stored"
CONFIG = f"--config={STORED / 'config.json'}"
MODEL = TESTS / "saved" / "version-1" / "job.msprof"


def findings_of(report: dict) -> dict:
    return {finding["id"]: finding for finding in report["findings"]}


def analyse_with_stored(*arguments: str) -> dict:
    return analyse(HOST, CONFIG, *arguments, MODEL, config_home=STORED / "home")


class StoredTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.report = analyse_with_stored("--plugins=advisor,compare")
        cls.findings = findings_of(cls.report)

    def test_rule_gives_its_finding(self):
        finding = self.findings["advisor.site-kernels"]
        self.assertEqual(finding["subject"], "MatMulV2")
        self.assertEqual(finding["evidence"]["calls"], 20)
        self.assertAlmostEqual(finding["recoverable_us"], 4084.444, places=2)
        self.assertRegex(finding["title"], r"16\.3\d* ms, 14\.6%, 2\.0 KiB")
        self.assertRegex(finding["remedy"], r"^Use fewer\..*model/layer\.py")

    def test_rule_without_a_time_keeps_its_severity(self):
        finding = self.findings["advisor.site-untimed"]
        self.assertEqual((finding["recoverable_us"], finding["severity"]), (None, "medium"))

    def test_rule_speaks_chinese(self):
        report = analyse_with_stored("--plugins=advisor", "--language=zh")
        self.assertEqual(findings_of(report)["advisor.site-kernels"]["title"], "of the file：20 个")

    def test_configuration_folder_applies(self):
        self.assertNotIn("advisor.site-off", self.findings)
        self.assertEqual(self.findings["advisor.site-kernels"]["severity"], "low")
        messages = {item["code"]: item["message"] for item in self.report["diagnostics"]}
        self.assertEqual(messages["file.empty"], "Reworded by the site.")

    def test_configuration_file_applies_over_it(self):
        self.assertEqual(self.findings["advisor.site-kernels"]["evidence"]["label"], "of the file")
        details = next(
            table for table in self.report["tables"] if table["name"] == "site-kernels-details"
        )
        self.assertEqual([row[0] for row in details["rows"]], [0, 0, 1, 1])
        self.assertRegex(ask(HOST, "plugin", "list", "compare", CONFIG), r"notable-share=.*5%")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
