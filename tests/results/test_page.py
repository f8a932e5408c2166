"""The results page and its chart. The expected figures are worked out by hand."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from report import Report

ROOT = Path(__file__).parents[2]
NOTES = """
sections = []
minor = ["*/small-*"]
opening = "# Results"
closing = ""
chart = { "new/*" = "" }
causes = [
    { losses = ["new/*/gone"], text = "A stale cause." },
    { losses = ["new/*/scan"], text = "Two passes." },
]
"""


class Page(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "notes.toml").write_text(NOTES)
        self.report = Report("A new section", "make new", "Its method.")

    def generate(self, runs):
        command = [sys.executable, "-B", ROOT / "bench/page/make_results.py", runs, self.folder]
        return subprocess.run(command, capture_output=True, text=True)

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def page(self):
        self.report.save(self.folder / "new.json")
        self.assertEqual(self.generate(self.folder).stderr, "")
        return self.read("results.md").replace("\N{MULTIPLICATION SIGN}", "x")

    def test_the_committed_page_is_what_the_runs_give(self):
        self.assertEqual(self.generate(ROOT / "bench/results").stderr, "")
        for name in "results.md", "results.svg":
            committed = (ROOT / "docs" / name).read_text(encoding="utf-8")
            self.assertTrue(self.read(name) == committed, f"{name} is stale: run `make results`")

    def test_a_long_row_is_summarised_over_the_best_peer_and_names_its_losses(self):
        self.report.row("times", "Times", "ms")
        self.report.case("sum, small", {"Kiln": [9, 1, 0.5], "A": 2, "B": 16})
        self.report.case("sum, large", {"Kiln": 1, "A": 32, "B": 8})
        self.report.case("scan", {"Kiln": 4, "A": 1, "B": 4})
        self.report.case("sort", {"Kiln": 1, "A": 256, "B": 27})
        page = self.page()
        # Over the best peer, sum has 4, scan 1/4 and sort 27. Over A they have 8, 1/4 and 256.
        self.assertIn("Times (3) | **3.00x** (4.00, 0.25) | A 8.00x, B 6.73x | scan 0.25¹\n", page)
        self.assertIn("## A new section\n\n`make new`, on ", page)
        self.assertIn("\n1. Two passes.", page)
        self.assertNotIn("stale", page)

    def test_a_lower_rate_is_a_loss_and_a_missed_target_is_marked(self):
        self.report.row("rate", "Rate", "GB/s", better="more")
        self.report.case("805 MB", {"Kiln": 1500, "A": 2000})
        self.report.target("speed", 0.75, "at least", 0.9)
        self.assertIn("†Rate: 805 MB | 1,500 GB/s | A 2,000 | 0.75\n", self.page())

    def test_a_missed_target_is_spelt_out_if_the_row_has_no_loss(self):
        self.report.row("small-start", "Start", "ms")
        self.report.case("cold", {"Kiln": 1, "A": 40})
        self.report.target("times sooner", 40, "at least", 50)
        self.assertIn("†Start | 1 ms | A 40 | times sooner: 40, not 50\n", self.page())

    def test_a_minor_row_is_shown_only_if_it_loses(self):
        for key, own in ("small-win", 1), ("small-loss", 3):
            self.report.row(key, key, "ms")
            self.report.case("case", {"Kiln": own, "A": 2})
        self.assertIn("Small-loss", self.page())
        self.assertNotIn("Small-win", self.page())

    def test_a_carried_run_says_so(self):
        self.report = Report("Old", "", "Its method.")
        self.report.document["carried"] = True
        self.report.row("old", "Old", "ms")
        self.report.case("case", {"Kiln": 1})
        self.assertIn("Carried over from a run that no make target repeats", self.page())

    def test_names_stay_text_in_the_table_and_the_chart(self):
        self.report.row("odd", "sum<int> | more", "ms")
        self.report.case("case", {"Kiln": 1, "A & B": 2})
        self.assertIn(r"Sum<int> \| more | 1 ms | A & B 2", self.page())
        self.assertIn("A & B", ElementTree.fromstring(self.read("results.svg")).itertext())

    def test_a_run_that_may_not_be_published_is_refused_by_name(self):
        good = self.report.document | {"rows": []}
        for text, cause in (
            (json.dumps(good | {"quick": True}), "quick run"),
            (json.dumps(good | {"wrong": [{"case": "sum"}]}), "wrong results"),
            (json.dumps({"rows": []}), "'section' is missing"),
            (json.dumps(good)[:-1], "Expecting"),
        ):
            (self.folder / "bad.json").write_text(text)
            done = self.generate(self.folder)
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, f"^make_results: .*bad.json: .*{cause}")
            self.assertFalse((self.folder / "results.md").exists())


if __name__ == "__main__":
    unittest.main(buffer=True)
