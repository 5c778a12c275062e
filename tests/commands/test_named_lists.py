"""Settings that go together in a sweep: named lists, and lists of factors."""

import json
import unittest

from studies import CAPACITY, CARBON, COUNT, RESULTS, StudyTest

PUE = "topology.clusters[0].powerSource.pue"
SPEED = "topology.clusters[0].battery.chargingSpeed"
LIMIT = "topology.clusters[0].battery.batteryPolicy.carbonThreshold"
START = "workload.submissionTime"
ROWS = [
    {"site": "north", CARBON: "carbon/a.csv", PUE: 1.5, SPEED: "1.5 kW", START: "2024-06-03T06:00:00"},
    {"site": "south", CARBON: "carbon/b.csv", SPEED: "800 W", START: "2024-06-04T00:00:00"},
]
TABLE = f"""site,{CARBON},{PUE},{SPEED},{START}
north,carbon/a.csv,1.5,1.5 kW,2024-06-03 06:00
south,carbon/b.csv,,800 W,2024-06-04 00:00
"""


class NamedLists(StudyTest):
    def summary(self, paths):
        self.sweep(paths)
        self.done = self.run_study("--summary-only", "--no-report")
        return self.table(f"{RESULTS}/summary.parquet")

    def refused(self, paths):
        self.sweep(paths)
        return self.refusal("validate", "experiment.json")

    def test_each_row_is_the_scenario_that_its_values_make_alone(self):
        summary = self.summary({"site": {"rows": ROWS}, COUNT: [2, 3]})
        self.assertEqual(list(summary)[7:13], ["site", CARBON, PUE, SPEED, START, COUNT])
        self.assertEqual((summary["site"], summary[PUE]), (["north"] * 2 + ["south"] * 2, [1.5, 1.5, None, None]))
        self.assertRegex(self.done.stdout, r"scenario +site +count +makespan_s")
        self.assertEqual(json.loads((self.folder / RESULTS / "trackr.json").read_text())[2]["sweep"]["site"], "south")
        for index, row in enumerate(ROWS):
            alone = self.summary({path: [value] for path, value in row.items() if path != "site"} | {COUNT: [2, 3]})
            self.assertEqual(alone["carbon_total_kg"], summary["carbon_total_kg"][2 * index : 2 * index + 2])

    def test_a_table_is_the_same_as_its_rows_however_it_was_saved(self):
        expected = self.summary({"site": {"rows": ROWS}})
        german = TABLE.replace(",", ";").replace("1.5", "1,5").replace("\n", "\r\n").replace("site", "Site")
        numbered = "".join(f"{number - 1 if number else ''},{line}\n" for number, line in enumerate(TABLE.splitlines()))
        for text in (TABLE, f"\ufeffOur sites\r\n\r\n{german};;;;\r\n", numbered):
            self.write("sites.csv", text)
            self.assertEqual(self.summary({"site": {"table": "sites.csv"}}), expected)

    def test_an_empty_cell_keeps_the_value_of_the_file_and_null_removes_it(self):
        battery = "topology.clusters[0].battery"
        summary = self.summary({"case": {"rows": [{"case": "as is"}, {"case": "without", battery: None}]}})
        self.assertEqual([peak > 0.95 for peak in summary["peak_power_kw"]], [True, False])

    def test_the_first_row_of_a_table_may_set_nothing(self):
        self.write("sites.csv", f"site,{PUE}\nas is,\nwarm,1.5\n")
        summary = self.summary({"site": {"table": "sites.csv"}})
        self.assertEqual((summary["site"], summary[PUE]), (["as is", "warm"], [None, 1.5]))

    def test_a_list_of_factors_adds_a_scenario_for_each(self):
        paths = {
            "size": {"rows": [{"size": "small", CAPACITY: 1}, {"size": "large", CAPACITY: "4 kWh"}]},
            SPEED: {"of": CAPACITY, "times": [250, 1000, 250.0]},
            LIMIT: {"of": SPEED, "times": 0.1},
        }
        summary = self.summary(paths)
        self.assertEqual((summary[SPEED], summary[SPEED + ".times"]), ([250, 1000, 1000, 4000], [250, 1000] * 2))
        self.assertEqual(summary[LIMIT], [25, 100, 100, 400])
        alone = self.summary({CAPACITY: [4], SPEED: [1000], LIMIT: [100]})
        self.assertEqual(alone["carbon_total_kg"], summary["carbon_total_kg"][2:3])

    def test_what_is_wrong_is_refused_with_its_place(self):
        for table, message in [
            (TABLE.replace("south", "north"), 'sites.csv:3: sweep["site"] has the label "north" twice'),
            (TABLE.replace("south", ""), 'sites.csv:3: sweep["site"] has a row without a label'),
            (TABLE.replace(".pue", ".pu"), "did you mean pue?"),
            (TABLE.replace("800 W", "800 Wh"), f'sites.csv:3: sweep["{SPEED}"] is "800 Wh"; it must be a power'),
            (TABLE.replace("site", "place"), "the header lacks the column site"),
            (TABLE + "```\n", 'sites.csv:4: the row has too few fields: it starts with "```"'),
            (TABLE + "Source: our own, 2024\n", "sites.csv:4: the row has too few fields"),
            (TABLE + "Source: our own,,,,\n", 'sites.csv:4: site is "Source: our own"; its row sets nothing'),
            (TABLE.splitlines()[0], "sites.csv: has no rows"),
        ]:
            self.write("sites.csv", table)
            self.assertIn(message, self.refused({"site": {"table": "sites.csv"}}))
        for paths, message in [
            ({"site": {"table": "gone.csv"}}, 'has a table that is "gone.csv", which is not in'),
            ({"site": {"rows": []}}, "needs a list of at least one object"),
            ({"site": {"rows": ROWS}, PUE: [1, 2]}, "is set by two lists, site and a list of its own"),
            ({"site": {"rows": ROWS}, "b": {"rows": [{"b": 1, PUE: 2}]}}, "is set by two lists, site and b"),
            ({"hosts": {"rows": [{"hosts": "few", COUNT: 2}]}}, 'the list "hosts" has the name of a column'),
            ({CAPACITY: [1], SPEED: {"of": CAPACITY, "times": [1, "x"]}}, 'is "x"; it must be a number'),
            ({CAPACITY: [1], SPEED: {"of": CAPACITY, "times": []}}, "it needs a factor"),
            ({CAPACITY: {"from": 1, "to": 5000}, SPEED: {"of": CAPACITY, "times": [*range(300)]}}, "1500000 scenarios"),
        ]:
            self.assertIn(message, self.refused(paths))


if __name__ == "__main__":
    unittest.main()
