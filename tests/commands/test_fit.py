"""rackcast fit, against readings worked out here, readings taken from a run's own table, and a real meter."""

import datetime
import json
import math
import random
import unittest

from harness import SANITIZERS, SHARED, CommandTest, needs_shared

TIME_ZERO = datetime.datetime(2025, 1, 1)
HOUR_MS = 3_600_000
HOURS = 48
LINEAR = {"modelType": "linear", "idlePower": 100, "maxPower": 200}


def power_w(model, load):
    scaled = load**3 if model.get("dvfs") else load
    share = {
        "constant": 0,
        "linear": load,
        "sqrt": math.sqrt(load),
        "square": load**2,
        "cubic": load**3,
        "mse": 2 * load - load ** model.get("calibrationFactor", 1),
        "asymptotic": (1 + scaled - math.exp(-scaled / model.get("asymUtil", 1))) / 2,
        "powerLaw": load ** model.get("exponent", 1),
    }[model["modelType"]]
    return model["idlePower"] + (model["maxPower"] - model["idlePower"]) * share


def host(model=LINEAR, **more):
    cpu = {"coreCount": 4, "coreSpeed": 1000}
    return {"count": 3, "cpu": cpu, "memory": {"memorySize": 1000}, "cpuPowerModel": model, **more}


class FitCase(CommandTest):
    def experiment(self, topology="topology.json", workload="work", **more):
        workloads = [{"pathToFile": str(workload), "type": "ComputeWorkload"}]
        self.write(
            "e.json", {"name": "e", "topologies": [{"pathToFile": str(topology)}], "workloads": workloads, **more}
        )

    def meter(self, readings):
        self.write("power.csv", "timestamp,power_draw\n" + "".join(f"{time},{watts}\n" for time, watts in readings))

    def run_fit(self, *options, status=0):
        return self.rackcast("fit", "e.json", "--measured", "power.csv", *options, status=status)

    def fit(self, *options):
        return json.loads(self.run_fit("--json", *options).stdout)

    def assert_model(self, found, model, within=1e-4):
        for key, value in model.items():
            if isinstance(value, (str, bool)):
                self.assertEqual(found[key], value)
            else:
                self.assertAlmostEqual(found[key], value, delta=within * value, msg=key)


class KnownLoadTest(FitCase):
    """Two of three hosts each run one task, whose load changes every hour for two days."""

    def setUp(self):
        super().setUp()
        self.random = random.Random(1)
        self.write("topology.json", {"clusters": [{"hosts": [host()]}]})
        self.set_loads([[self.random.randrange(4001) for _ in range(HOURS)] for _ in range(2)])
        self.times = sorted({*self.random.sample(range(1, HOURS * HOUR_MS), 97), 0, HOUR_MS, HOURS * HOUR_MS})
        self.experiment()

    def set_loads(self, usages_mhz, step_ms=HOUR_MS):
        self.usages_mhz = usages_mhz
        self.step_ms = step_ms
        rows = "".join(f"{task},{TIME_ZERO},4,4000,10\n" for task in range(2))
        self.write("work/tasks.csv", "id,submission_time,cpu_count,cpu_capacity,mem_capacity\n" + rows)
        rows = "".join(f"{task},{step_ms},{usage}\n" for task in range(2) for usage in usages_mhz[task])
        self.write("work/fragments.csv", "id,duration,cpu_usage\n" + rows)

    def readings(self, model):
        """A reading sees the load just before its time."""

        def total_w(time):
            loads = [usages[(time - 1) // self.step_ms] / 4000 if time else 0 for usages in self.usages_mhz]
            return sum(power_w(model, load) for load in [*loads, 0])

        return [(time, total_w(time)) for time in self.times]

    def test_every_true_model_is_recovered(self):
        for shape in [
            {"modelType": "constant", "maxPower": 61.5},
            *({"modelType": name} for name in ("linear", "sqrt", "square", "cubic")),
            {"modelType": "mse", "calibrationFactor": 1.4},
            {"modelType": "asymptotic", "asymUtil": 0.07, "dvfs": False},
            {"modelType": "asymptotic", "asymUtil": 0.3, "dvfs": True},
            {"modelType": "powerLaw", "exponent": 0.37},
            {"modelType": "powerLaw", "exponent": 4.5},
        ]:
            with self.subTest(shape):
                model = {"idlePower": 61.5, "maxPower": 240, **shape}
                self.meter(self.readings(model))
                fit = self.fit()
                self.assert_model(fit["best"], model)
                self.assertLess(fit["best"]["mape_test"], 1e-4)
                self.assertEqual((fit["fit_readings"], fit["test_readings"]), (60, 40))
                self.assertEqual([one["modelType"] for one in fit["models"]].count(shape["modelType"]), 1)

    @unittest.skipIf(SANITIZERS, "too slow under a sanitizer")
    def test_the_true_model_is_recovered_where_no_two_loads_are_equal(self):
        self.set_loads([[self.random.uniform(0, 4000) for _ in range(16_000)] for _ in range(2)], step_ms=1000)
        self.times = range(1000, 16_000_001, 1000)
        model = {**LINEAR, "modelType": "powerLaw", "exponent": 0.37}
        self.meter(self.readings(model))
        best = self.fit()["best"]
        self.assert_model(best, model)
        self.assertLess(best["mape_test"], 1e-4)

    def test_the_error_of_the_given_model(self):
        self.meter((time, watts * (1.25 if time <= 24 * HOUR_MS else 0.8)) for time, watts in self.readings(LINEAR))
        given = self.fit("--fit-days", 1)["given"]
        self.assert_model(given, {**LINEAR, "mape_fit": 20, "mape_test": 25, "bias_test": 25}, within=1e-9)
        self.assertRegex(self.run_fit("--fit-days", 1).stdout, r"given +linear +100 +200 .* 20.00% +25.00% +\+25.00%")

    def test_the_test_readings_play_no_part_in_the_fit_or_the_choice(self):
        noisy = [(time, watts + self.random.gauss(0, 5)) for time, watts in self.readings(LINEAR)]
        self.meter(noisy)
        rivals = {model["modelType"]: model for model in self.fit()["models"]}
        fits = []
        for name in ("sqrt", "cubic"):
            self.meter(noisy[:60] + self.readings(rivals[name])[60:])
            fit = self.fit()
            self.assertEqual(min(fit["models"], key=lambda model: model["mape_test"])["modelType"], name)
            fitted = [fit["best"], *fit["models"]]
            fits.append([{k: v for k, v in m.items() if "_test" not in k and "_all" not in k} for m in fitted])
        self.assertEqual(fits[0], fits[1])

    def test_threads_change_nothing(self):
        self.meter((time, watts + self.random.gauss(0, 5)) for time, watts in self.readings(LINEAR))
        self.assertEqual(self.fit("-p", 1), self.fit("-p", 3))

    def test_dates_and_any_order_give_the_same(self):
        readings = self.readings({**LINEAR, "modelType": "sqrt"})
        self.meter(readings)
        expected = self.fit()
        ahead = TIME_ZERO + datetime.timedelta(hours=2)
        self.meter((f"{ahead + datetime.timedelta(milliseconds=time)}+02:00", watts) for time, watts in readings[::-1])
        self.assertEqual(self.fit(), expected)

    def test_gaps_and_readings_outside_the_run_are_left_out_and_told(self):
        self.meter(self.readings(LINEAR))
        expected = self.run_fit()
        self.assertEqual(expected.stderr, "")
        self.meter([(-1, 5), (7, ""), (8, 0), *self.readings(LINEAR), (HOURS * HOUR_MS + 1, 5), (10**14, 5)])
        done = self.run_fit()
        self.assertEqual(done.stdout, expected.stdout)
        self.assertRegex(done.stderr, "power.csv:3: .* gap; 2 such rows")
        self.assertIn("1 reading before and 2 after the run, which begins at 2025-01-01 00:00 UTC", done.stderr)

    def test_readings_that_no_valid_model_explains_still_give_a_topology_that_loads(self):
        for idle, most, expected, warning in [
            (200, 100, {"modelType": "constant"}, "better than a constant"),
            (-1, 500, {"idlePower": 0}, "idlePower of 0"),
        ]:
            self.meter(self.readings({**LINEAR, "idlePower": idle, "maxPower": most})[1:])
            done = self.run_fit("--json", "--write", "new/fitted.json")
            self.assertIn(warning, done.stderr)
            fit = json.loads(done.stdout)
            self.assert_model(fit["best"], expected)
            for model in fit["models"]:
                self.assertTrue(0 <= model["idlePower"] <= model["maxPower"] <= 1e9, model)
            self.experiment("new/fitted.json")
            self.rackcast("validate", "e.json")
            self.experiment()

    def test_a_load_that_never_changes_gives_a_constant(self):
        self.set_loads([[1000] * HOURS, [3000] * HOURS])
        self.meter((time, 600 + self.random.gauss(0, 5)) for time in self.times[1:])
        done = self.run_fit("--json")
        self.assert_model(json.loads(done.stdout)["best"], {"modelType": "constant", "power": 200}, within=0.01)
        self.assertIn("does not vary", done.stderr)

    def test_readings_in_seconds_are_refused(self):
        for start_ms in (0, HOUR_MS):
            self.meter((start_ms + time / 1000, watts) for time, watts in self.readings(LINEAR))
            self.assertRegex(self.run_fit(status=1).stderr, "span only 172.8 s.*counts ms, not seconds")

    def test_readings_in_kilowatts_are_refused(self):
        self.meter((time, watts / 1000) for time, watts in self.readings(LINEAR))
        self.assertIn("must be in W", self.run_fit(status=1).stderr)

    def test_a_workload_whose_tasks_fit_no_host_is_refused(self):
        self.meter(self.readings(LINEAR))
        self.write("small.json", {"clusters": [{"hosts": [host(cpu={"coreCount": 1, "coreSpeed": 1000})]}]})
        self.experiment("small.json")
        self.assertRegex(self.run_fit(status=1).stderr, "all the work that the meter saw, but .* fit no host")

    def test_doubtful_fits_are_told(self):
        self.set_loads([[usage // 4 for usage in usages] for usages in self.usages_mhz])
        self.meter(self.readings(LINEAR))
        self.experiment(runs=2)
        done = self.run_fit("--json", "--fit-days", 1e300)
        self.assertIsNone(json.loads(done.stdout)["best"]["mape_test"])
        for warning in ("maxPower is extrapolated", "no reading is left to test", "uses only the first"):
            self.assertIn(warning, done.stderr)

    def test_bad_readings_are_refused(self):
        for readings, message in [
            ([], "power.csv"),
            ([(1, 0)], "no reading with a power_draw above 0"),
            ([(1, 5), (2, -5)], 'power.csv:3: power_draw is "-5"'),
            ([(1, 5), ("", 5)], "power.csv:3: timestamp is empty"),
            ([(1e300, 5)], "ms from time zero"),
            ([(1, 5), (2, 5), (1, 6)], "line 2 has the same time"),
            ([(45719.44, 5), (45719.45, 5), (45720.5, 6)], 'timestamp is "45719.44"'),
            ([(45719, 5), (45720, 5), (45721, 6)], "a spreadsheet's count of days"),
            ([(0.1, 5), (0.2, 5)], "line 2 is in the same millisecond"),
            ([(1_735_689_600_000, 5)], "not from 1970"),
            ([(hour * HOUR_MS, 5) for hour in range(1, 5)], "hold 2 readings, and a fit needs 3"),
        ]:
            self.meter(readings)
            self.assertIn(message, self.run_fit(status=1).stderr)

    def test_what_cannot_be_fitted_or_written_is_refused(self):
        self.meter(self.readings(LINEAR))
        self.assertIn("above 0", self.run_fit("--fit-days", 0, status=2).stderr)
        self.assertIn("--write is empty", self.run_fit("--write", "", status=2).stderr)
        self.write("imported.json", host())
        for name in ("./power.csv", "e.json", "work/tasks.csv", "imported.json"):
            before = (self.folder / name).read_bytes()
            self.assertIn("must not replace", self.run_fit("--write", name, status=1).stderr)
            self.assertEqual((self.folder / name).read_bytes(), before)
        self.experiment(sweep={"topology.clusters[0].count": [1, 2]})
        self.assertIn("has 2 scenarios", self.run_fit(status=1).stderr)
        self.experiment()
        battery = {"capacity": 1, "chargingSpeed": 10, "batteryPolicy": {"type": "single", "carbonThreshold": 100}}
        self.write("topology.json", {"clusters": [{"hosts": [host()], "battery": battery}]})
        self.assertIn("has a battery", self.run_fit(status=1).stderr)


class WholeFacilityTest(FitCase):
    """Shared hosts, GPUs, outages, hosts that switch off and two PUEs. The meter is the table of a run."""

    def topology(self, model, other_model):
        saving = {"idleSeconds": 300, "bootSeconds": 200, "bootPower": 130, "offPower": 9}
        gpus = {"gpu": {"count": 2, "coreCount": 1, "coreSpeed": 1000}, "gpuPowerModel": LINEAR}
        clusters = [
            {"name": "a", "hosts": [host(model, powerSaving=saving, **gpus)], "powerSource": {"pue": 1.5}},
            {"name": "b", "hosts": [host(other_model, powerSaving=saving)], "powerSource": {"pue": 1.1}},
        ]
        self.write("topology.json", {"clusters": clusters})

    def test_the_true_model_is_recovered_and_written(self):
        draw = random.Random(2)
        tasks = "id,submission_time,cpu_count,cpu_capacity,mem_capacity,gpu_count,gpu_capacity\n"
        fragments = "id,duration,cpu_usage,gpu_usage\n"
        for task in range(60):
            cores, gpus = draw.randint(1, 4), int(task % 4 == 0)
            submitted = TIME_ZERO + datetime.timedelta(seconds=draw.randrange(20_000))
            tasks += f"{task},{submitted},{cores},{cores * 1000},10,{gpus},{gpus * 1000}\n"
            for _ in range(4):
                usages = f"{draw.randrange(cores * 1000)},{gpus * draw.randrange(1000)}"
                fragments += f"{task},{draw.randrange(1000, 600_000)},{usages}\n"
        self.write("work/tasks.csv", tasks)
        self.write("work/fragments.csv", fragments)
        self.write("outages.csv", "failure_interval,failure_duration,failure_intensity\n3000000,500000,0.5\n")
        settings = {
            "exportModels": [{"exportInterval": 70, "filesToExport": ["powerSource"]}],
            "failureModels": [{"type": "trace-based", "pathToFile": "outages.csv"}],
        }
        self.experiment(**settings)
        model = {"modelType": "powerLaw", "idlePower": 45, "maxPower": 310, "exponent": 0.7}
        self.topology(model, model)
        self.rackcast("run", "e.json")
        table = self.table("output/e/raw-output/0/seed=0/powerSource.parquet")
        totals_w = {}
        for time, watts in zip(table["timestamp"], table["power_draw"], strict=True):
            totals_w[time] = totals_w.get(time, 0) + watts
        self.meter(totals_w.items())
        self.assertLess(self.fit()["given"]["mape_all"], 1e-4)

        self.topology(LINEAR, {**LINEAR, "modelType": "cubic"})
        fit = self.fit("--write", "fitted.json")
        self.assertIsNone(fit["given"]["modelType"])
        self.assertGreater(fit["given"]["mape_all"], 1)
        self.assert_model(fit["best"], model)
        self.assertLess(fit["best"]["mape_all"], 1e-4)
        self.experiment("fitted.json", **settings)
        self.assertLess(self.fit()["given"]["mape_all"], 1e-4)


@needs_shared
@unittest.skipIf(SANITIZERS, "too slow under a sanitizer")
class SurfWeekTest(FitCase):
    def test_the_errors_against_the_meter(self):
        self.experiment(SHARED / "data/measured/surf_week_topology.json", SHARED / "data/workloads/surf_week")
        (self.folder / "power.csv").symlink_to(SHARED / "data/measured/surf_week_power.csv")
        fit = self.fit("--fit-days", 4)
        self.assertEqual((fit["fit_readings"], fit["test_readings"]), (11_520, 8_639))
        self.assert_model(fit["given"], {"mape_all": 2.282, "mape_fit": 1.829, "mape_test": 2.887}, within=5e-4)
        models = {model["modelType"]: model for model in fit["models"]}
        for name, figures in {
            "constant": (77.49, 77.49, 11.095, 14.585, -2.42),
            "linear": (33.42, 195.65, 2.801, 3.854, -2.86),
            "sqrt": (31.41, 184.14, 1.769, 2.229, -1.44),
            "square": (35.71, 208.59, 3.611, 3.866, -1.92),
            "cubic": (37.22, 217.53, 3.899, 3.571, -0.60),
        }.items():
            for key, figure in zip(
                ("idlePower", "maxPower", "mape_fit", "mape_test", "bias_test"), figures, strict=True
            ):
                self.assertAlmostEqual(models[name][key], figure, delta=0.006, msg=f"{name} {key}")
        self.assert_model(models["powerLaw"], {"exponent": 0.27, "rmse_fit_w": 411, "mape_test": 1.412}, within=0.01)
        self.assert_model(fit["best"], {"modelType": "asymptotic", "dvfs": False, "rmse_fit_w": 403}, within=0.002)
        self.assertLess(fit["best"]["mape_test"], 2.1)


if __name__ == "__main__":
    unittest.main()
