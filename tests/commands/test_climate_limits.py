"""Every limit on Autosubmit configurations and forecasts is refused by name."""

import json
import unittest

from harness import SANITIZERS, CommandTest

MIB = 2**20
EXPERIMENT = {"DATELIST": "20000101", "MEMBERS": "m", "NUMCHUNKS": 1, "CHUNKSIZEUNIT": "month"}
CHUNK = {"RUNNING": "chunk"}
DENSE = {"A": CHUNK, "B": CHUNK | {"DEPENDENCIES": {"A": {"CHUNKS_TO": "all"}}}}
far_above_real_use = unittest.skipIf(SANITIZERS, "reaches limits that are far above real use")


def multiplied(name, levels):
    """Each level is three aliases of the one before."""
    lines = [f"{name}{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(levels)]
    return f"{name}0: &a0 x\n{''.join(lines)}"


class ClimateLimitTest(CommandTest):
    def configure(self, jobs, top=None, **experiment):
        content = {"DEFAULT": {"EXPID": "x"}, "EXPERIMENT": EXPERIMENT | experiment, "JOBS": jobs} | (top or {})
        self.write("x/conf/main.yml", json.dumps(content))

    def assert_refused(self, message, jobs, top=None, **experiment):
        self.configure(jobs, top, **experiment)
        self.assertIn(message, self.refusal("workflow", "x"))

    def assert_files_refused(self, message, *texts):
        for number, text in enumerate(texts):
            self.write(f"x/conf/{number}.yml", text)
        self.assertIn(message, self.refusal("workflow", "x"))

    def assert_forecast_refused(self, message, *options):
        self.assertIn(message, self.refusal("forecast", "x", "--time=*=1h", "--wait=0", *options))


class Files(ClimateLimitTest):
    def test_the_size_of_one(self):
        self.assert_files_refused("larger than 4 MiB", "#" * (4 * MIB + 1))

    @far_above_real_use
    def test_the_size_of_all(self):
        self.assert_files_refused("hold more than 8 MiB", "#" * 4 * MIB, "#" * 4 * MIB, "#")

    def test_their_number(self):
        self.assert_files_refused("more than 1,000 files", *[""] * 1001)

    def test_nesting(self):
        for text in ["A: " + "[" * 101 + "]" * 101, "A: " + "[" * 100_000, "- " * 200]:
            self.assert_files_refused("more than 100 levels", text)
        by_aliases = "A0: &a0 x\n" + "".join(f"A{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(100))
        self.assert_files_refused("more than 100 levels", by_aliases)


@far_above_real_use
class Expansion(ClimateLimitTest):
    def test_the_memory_of_one_file(self):
        self.assert_files_refused("aliases written out, take more than 128 MiB", multiplied("A", 40))

    def test_the_memory_of_all_files(self):
        self.assert_files_refused("more than 256 MiB", *(multiplied(name, 10) for name in "ABCDEFGH"))

    def test_the_memory_of_loops(self):
        section = {"FOR": {"NAME": list(range(3000))}, "FILE": "x" * 100_000}
        self.assert_refused("more than 256 MiB", {"A": section})

    def test_the_length_of_a_value(self):
        doubling = "A0: x\n" + "".join(f"A{n + 1}: '%A{n}%%A{n}%'\n" for n in range(40))
        self.assert_files_refused("grows beyond 1 MiB", doubling)

    def test_the_steps_to_resolve_placeholders(self):
        self.assert_files_refused("in 400,000,000 steps", f"A: '{'%B%' * 100_000}'", *["C: 1"] * 100)


class Names(ClimateLimitTest):
    def test_their_length(self):
        self.assert_refused("at most 100 characters", {"A": {}}, MEMBERS="m" * 101)
        self.assert_refused("up to 100 letters", {"A" * 101: {}})
        self.assert_refused("up to 100 letters", {"A": {}}, {"DEFAULT": {"EXPID": "x" * 101}})


@far_above_real_use
class Graph(ClimateLimitTest):
    def test_dates_and_members(self):
        self.assert_refused("1,000,000 entries", {"A": {}}, MEMBERS="m[0-99999999999]")
        self.assert_refused("1,000,000 entries", {"A": {}}, DATELIST="20[0000000000-9999999999]")

    def test_jobs(self):
        self.assert_refused("2,000,000 jobs", {"A": CHUNK}, NUMCHUNKS=10**9)
        self.assert_refused("2,000,000 jobs", {"A": {"SPLITS": 2**31 - 1}})

    def test_edges(self):
        self.assert_refused("20,000,000 edges", DENSE, NUMCHUNKS=100_000)

    def test_the_values_of_filters(self):
        every_minute = " ".join(f"20000101{hour:02}[00-59]" for hour in range(24))
        jobs = {"A": {}, "B": {"DEPENDENCIES": {"A": {"DATES_TO": "20000101," * 7000}}}}
        self.assert_refused("more than 10,000,000 values", jobs, DATELIST=every_minute)

    def test_the_steps_to_link_jobs(self):
        beyond_the_first = {f"A-{1_000_000 + n}": None for n in range(40)}
        self.assert_refused("in 400,000,000 steps", {"A": CHUNK | {"DEPENDENCIES": beyond_the_first}}, NUMCHUNKS=10**6)


class Forecasts(ClimateLimitTest):
    def test_variants_and_runs(self):
        self.configure({"SIM": CHUNK})
        self.assert_forecast_refused("more than 256 variants", "--set=A=" + "1," * 256)
        self.assertRegex(self.rackcast("forecast", "x", "--runs=100001", status=2).stderr, "100,?000")

    def test_given_times(self):
        for option in "--time=SIM=36501d", "--wait=36501d":
            self.assertIn("at most 100 years", self.rackcast("forecast", "x", option, status=2).stderr)

    def test_the_length_of_a_run(self):
        self.configure({"SIM": CHUNK | {"DEPENDENCIES": "SIM-1"}}, NUMCHUNKS=101)
        self.assertIn("over 10,000 years", self.refusal("forecast", "x", "--time=*=1h", "--wait=36500d"))

    def test_retrials(self):
        self.configure({"SIM": {"RETRIALS": 1001}})
        self.assert_forecast_refused("from 0 to 1,000")

    def test_wrappers(self):
        wrappers = {f"W{n}": {"TYPE": "horizontal", "JOBS_IN_WRAPPER": f"S{n}"} for n in range(65)}
        self.configure({f"S{n}": {} for n in range(65)}, {"WRAPPERS": wrappers})
        self.assert_forecast_refused("at most 64 wrappers")

    def test_platforms_and_job_limits(self):
        self.configure({f"S{n}": {"TOTALJOBS": n + 1} for n in range(1001)})
        self.assert_forecast_refused("more than 1,000 platforms and job limits")

    @far_above_real_use
    def test_the_jobs_and_edges_of_all_variants(self):
        self.configure({"SIM": CHUNK}, NUMCHUNKS=2_000_000)
        self.assert_forecast_refused("more than 5,000,000 jobs", "--set=CONFIG.RETRIALS=1,2,3")
        self.configure(DENSE, NUMCHUNKS=3700)
        self.assert_forecast_refused("or 40,000,000 edges", "--set=CONFIG.RETRIALS=1,2,3")

    @far_above_real_use
    def test_the_jobs_of_all_runs(self):
        self.configure({"SIM": CHUNK}, NUMCHUNKS=100_001)
        self.assert_forecast_refused("more than 10,000,000,000 jobs", "--runs=100000")

    @far_above_real_use
    def test_the_jobs_that_a_run_submits(self):
        self.configure({"SIM": CHUNK | {"WALLCLOCK": "00:01", "RETRIALS": 1000}}, NUMCHUNKS=7000)
        self.assert_forecast_refused("submit more than 6,000,000 jobs")
        host = {"cpu": {"coreCount": 8, "coreSpeed": 2000}, "memory": {"memorySize": 1024}}
        self.write("topology.json", {"clusters": [{"hosts": [host]}]})
        machine = {"topologies": [{"pathToFile": "topology.json"}], "allocationPolicies": [{"type": "batch"}]}
        message = self.refusal("forecast", "x", "--time=*=1h", "--machine", self.write("machine.json", machine))
        self.assertIn("more than 1,000,000 jobs again", message)


if __name__ == "__main__":
    unittest.main()
