"""The manual names all that the program has: commands, options, keys, columns and the keys of its JSON."""

import fnmatch
import json
import re
import unittest

import made_up
from harness import ROOT, SANITIZERS, CommandTest, skip_file
from pages import INLINE, all_pages, page_at
from usage import commands_of_the_program, options_in, options_of

HOST = {
    "cpu": {"coreCount": 4, "coreSpeed": 1000},
    "memory": {"memorySize": 1000},
    "gpu": {"coreCount": 1, "coreSpeed": 1000},
    "powerSaving": {"idleSeconds": 60, "bootSeconds": 1, "bootPower": 1, "offPower": 1},
}
BATTERY = {
    "capacity": 1,
    "chargingSpeed": 1,
    "efficiency": 0.9,
    "batteryPolicy": {"type": "single", "carbonThreshold": 1},
}


def names_on(*pages):
    return set().union(*(page_at(f"docs/reference/{page}.md").names() for page in pages))


def keys_in(value):
    if isinstance(value, dict):
        return set(value) | keys_in(list(value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


class Commands(unittest.TestCase):
    def setUp(self):
        self.reference = page_at("docs/reference/commands.md")
        usage = "".join(block.text for block in self.reference.blocks if "usage" in block.marks)
        self.synopses = {synopsis.split()[1]: synopsis for synopsis in re.split(r"\n(?=\S)", usage)}

    def test_each_synopsis_has_all_options(self):
        self.assertEqual(set(self.synopses), set(commands_of_the_program()))
        for command, synopsis in self.synopses.items():
            self.assertEqual(options_in(synopsis), options_of(command) - {"-h", "--help"}, command)

    def test_each_option_is_explained_here_or_on_the_page_of_its_command(self):
        leads_to = dict(re.findall(r"^\| \[`(\w+)`\]\(([\w./-]+)", self.reference.prose, re.MULTILINE))
        for command, synopsis in self.synopses.items():
            page = page_at(f"docs/reference/{leads_to[command]}")
            explained = options_in(" ".join([*self.reference.inline_code(), page.text]))
            for spellings in re.findall(r"(?:-\w\|)?--[a-z-]+", synopsis):
                self.assertTrue(explained & set(spellings.split("|")), f"{page.name} lacks {command} {spellings}")


class Keys(unittest.TestCase):
    def test_each_key_and_choice_of_the_schemas(self):
        schemas = "".join(path.read_text() for path in (ROOT / "src/config").rglob("*_schema.cpp"))
        lists = re.findall(r'(?:key_of|\w+_key|parameter|in_opendc3|formerly)\("([^"]+)"(?:,\s*"([^"]+)")?', schemas)
        names = set(re.findall(r"[\w-]+", " ".join(map(" ".join, lists))))
        names |= set(" ".join(map(" ".join, re.findall(r'\{"([\w-]+)"(?:,\s*"([^"]+)")?', schemas))).split())
        curves = (ROOT / "src/model/power_curves.hpp").read_text()
        names |= set(re.findall(r'"(\w+)"', curves))
        self.assertLessEqual(
            {"conservative", "asymUtil", "coreCount", "weighters", "powerLaw", "interArrival", "alpha"}, names
        )
        self.assertEqual(
            names
            - names_on(
                "experiment",
                "topology",
                "model",
                "opendc3",
                "facility",
                "generation",
                "sweeps",
                "power-scheduling",
                "slurm",
            ),
            set(),
        )


class Outputs(CommandTest):
    """Of an experiment that has every input on which a column depends."""

    def setUp(self):
        super().setUp()
        cluster = {
            "hosts": [HOST | {"yearlyCost": 1}],
            "powerSource": {"pricePerKwh": 1, "carbonTracePath": "c.csv"},
            "battery": BATTERY,
        }
        cluster["powerSource"] |= {"powerBudget": "1 MW", "generation": [{"tracePath": "g.csv", "peakPower": 1}]}
        self.write("g.csv", "timestamp,capacity_factor\n0,1\n")
        self.write("topology.json", {"clusters": [cluster], "demandCharge": {"perKw": 1}})
        self.write("c.csv", "timestamp,carbon_intensity\n0,100\n")
        self.write("w/tasks.csv", "id,submission_time,cpu_count,cpu_capacity,mem_capacity,recorded_wait\n1,0,1,1,1,0\n")
        self.write("w/fragments.csv", "id,duration,cpu_usage\n1,5000,1000\n1,5000,4000\n")
        experiment = {
            "name": "all",
            "topologies": [{"pathToFile": "topology.json"}],
            "workloads": [{"type": "ComputeWorkload", "pathToFile": "w"}],
            "allocationPolicies": [{"type": "batch", "shift": {"maxDelay": "1 h"}}],
            "exportModels": [{"taskFootprint": True}],
            "delayLimit": "1 h",
        }
        self.write("e.json", experiment)

    def printed_keys(self, *command):
        return keys_in(json.loads(self.rackcast(*command, "--json").stdout))

    def test_the_columns_of_each_table_and_no_others(self):
        # The cost of ownership needs submissions that span a day.
        for name, row in (("w/tasks.csv", "2,86400000,1,1,1,0"), ("w/fragments.csv", "2,5000,1000")):
            self.write(name, f"{(self.folder / name).read_text()}{row}\n")
        self.rackcast("run", "e.json")
        page = page_at("docs/reference/outputs.md")
        files = {file.name: file for file in self.folder.glob("output/all/raw-output/0/seed=0/*")}
        self.assertEqual(len(files), 6)
        for heading, file in (files | {"The summary": "output/all/summary.parquet"}).items():
            with self.subTest(heading):
                columns = {re.sub("_0$", "_i", name) for name in self.table(file)} - {"timestamp", "timestamp_absolute"}
                listed = INLINE.findall(" ".join(re.findall(r"^\|[^|]*|`gpu_\w+_i`", page.section(heading), re.M)))
                matches = {name: fnmatch.filter(columns, name) for name in listed}
                self.assertEqual([name for name in listed if not matches[name]], [], "these do not exist")
                self.assertEqual(columns.difference(*matches.values()), set(), "these are not described")

    def test_the_json_of_size(self):
        search = ("--vary", "topology.clusters[0].hosts[0].count", "--min", 1, "--max", 2, "--until", "hosts>=1")
        self.assertEqual(self.printed_keys("size", "e.json", *search) - names_on("size"), {"hosts"})

    def test_the_json_of_compare(self):
        self.rackcast("run", "e.json")
        keys = self.printed_keys("compare", "output/all", "--baseline", "0")
        self.assertEqual(keys - names_on("compare", "outputs"), set())

    def test_the_json_of_fit(self):
        self.write("topology.json", {"clusters": [{"hosts": [HOST]}]})
        self.write("p.csv", "timestamp,power_draw\n" + "".join(f"{s}000,{500 + 10 * s}\n" for s in range(1, 10)))
        keys = self.printed_keys("fit", "e.json", "--measured", "p.csv")
        self.assertEqual(keys - names_on("fit", "topology", "model"), set())

    def test_the_json_of_metrics(self):
        made_up.database(self.folder / "job_data_a000.db")
        self.assertEqual(self.printed_keys("metrics", "job_data_a000.db") - names_on("metrics"), set())

    def test_the_json_of_forecast(self):
        workflow = next(block.text for block in page_at("docs/reference/workflow.md").blocks if "file" in block.marks)
        keys = self.printed_keys("forecast", self.write("a.yml", workflow), "--time", "*=1h", "--wait", "1s")
        self.assertEqual(keys - names_on("forecast", "metrics"), set())


class Pages(unittest.TestCase):
    def test_the_readme_leads_to_each(self):
        linked = {(ROOT / link.partition("#")[0]) for link in page_at("README.md").links() if link[0] != "#"}
        lost = [page.name for page in all_pages() if not linked & {page.path, page.path.parent}]
        self.assertEqual(lost, ["README.md"])

    def test_the_recipes_of_contributing_name_what_their_files_have(self):
        recipes = "".join(re.findall(r"\n## Adding .*?(?=\n## )", page_at("CONTRIBUTING.md").prose, re.DOTALL))
        steps = re.findall(r"\| [^|`]*`((?:src|tests|web)/[\w./]+)` \| ([^|]*) \|$", recipes, re.M)
        self.assertGreater(len(steps), 20)
        for place, step in steps:
            files = (ROOT / place).glob("*.?pp") if (ROOT / place).is_dir() else [ROOT / place]
            source = "".join(file.read_text() for file in files)
            missing = [name for name in INLINE.findall(step) if not re.search(rf"\b{re.escape(name)}(?!\w)", source)]
            self.assertEqual(missing, [], place)


if __name__ == "__main__":
    if SANITIZERS:
        skip_file("the other tests run these commands under the sanitizers")
    unittest.main()
