"""The policy `slurm` as users meet it: its keys, its refusals, its columns and their imports."""

import unittest

from test_capacity import DAY, HOUR, START, CapacityTest, hosts, job

SECOND = 1000


def slurm(**keys):
    return {"type": "slurm", **keys}


class Schedules(CapacityTest):
    def test_the_example_of_the_manual(self):
        rows = [(6, 100, 100), (8, 100, 100), (9, 100, 100), (2, 250, 250), (2, 50, 90), (2, 20, 200)]
        self.write_jobs(
            [
                job(s * SECOND, at * SECOND, nodes, time_limit=limit * SECOND)
                for at, (nodes, s, limit) in enumerate(rows)
            ]
        )
        sweep = {"allocationPolicy.backfill": [{"interval": "10 s", "resolution": "1 s"}, False]}
        self.run_plan([hosts(10)], slurm(), sweep=sweep)
        self.assertEqual(self.times("start_time", 0, SECOND), [0, 100, 200, 300, 10, 300])
        self.assertEqual(self.times("start_time", 1, SECOND), [0, 100, 200, 300, 300, 300])

    def test_the_fair_share_factors_of_the_manual(self):
        """Each user's second job meets rivals of known priority, just above and just below its own."""
        used = [("physics", "ann", 5), ("physics", "ben", 1), ("biology", "cy", 4)]
        for rule, priorities in {"tree": (666, 1000, 333), "classic": (361, 523, 329)}.items():
            jobs = [job(hours * HOUR, account=account, user=user) for account, user, hours in used]
            jobs += [job(HOUR, DAY, account=account, user=user) for account, user, _ in used]
            rivals = [priorities[1] - own + step for own in priorities for step in (-1, 1)]
            jobs += [job(HOUR, DAY, account="physics", user="ben", nice=nice) for nice in rivals]
            self.write_jobs(jobs)
            priority = {"weightFairshare": 1000, "decayHalfLife": 0, "calcPeriod": "1 d", "fairShare": rule}
            self.run_plan([hosts()], slurm(priority=priority, associations=[{"account": "physics", "shares": 3}]))
            self.assertEqual(self.times("start_time")[3:], [28, 25, 31, 27, 29, 24, 26, 30, 32], rule)

    def test_dates_and_cycles_move_with_the_workload(self):
        self.write_jobs([job(HOUR), job(HOUR)])
        policy = slurm(downtime=[{"start": START, "end": START + 2 * HOUR, "hosts": ["node[0]"]}])
        self.run_plan([hosts(2)], policy, {"submissionTime": "2025-03-02T00:00:07"})
        self.assertEqual(self.times("start_time", unit=SECOND), [86_407, 86_407 + 3600])

    def test_a_trace_that_counts_from_its_start_may_have_dates_that_look_like_seconds(self):
        self.write_jobs([job(HOUR, -START)])
        self.run_plan([hosts()], slurm(downtime=[{"start": 0, "end": 20 * DAY, "hosts": ["node"]}]))
        self.assertEqual(self.summary()["wait_max_s"], [20 * DAY / SECOND])

    def test_a_copy_in_another_week_does_not_wait_for_the_reservation_of_its_original(self):
        self.write_jobs([job(HOUR), job(HOUR, 70 * DAY, reservation="course")])
        course = {"name": "course", "start": START + 70 * DAY + HOUR, "end": START + 71 * DAY, "hosts": ["main"]}
        self.run_plan([hosts(20)], slurm(reservations=[course]), {"demand": 10})
        self.assertEqual(self.summary()["wait_max_s"], [3600])

    def test_a_speedup_divides_the_limit_of_a_task_and_not_that_of_the_site(self):
        self.write_jobs([job(10 * HOUR, time_limit=4 * HOUR), job(10 * HOUR, time_limit=8 * HOUR), job(10 * HOUR)])
        partition = {"name": "all", "hosts": ["main"], "default": True, "maxTime": "3 h", "defaultTime": "1 h"}
        self.run_plan([hosts(3, speedup=2)], slurm(partitions=[partition]))
        self.assertEqual(self.times("finish_time"), [2, 3, 1])
        self.assertEqual(set(self.jobs()["state"]), {"TERMINATED"})

    def test_the_summary_leaves_out_the_waits_of_the_warm_start(self):
        self.write_jobs([job(2 * HOUR, recorded_wait=5 * HOUR), job(HOUR, 6 * HOUR, recorded_wait=3 * HOUR)])
        self.run_plan([hosts()], slurm(replayUntil=START + 6 * HOUR))
        self.assertEqual(self.times("start_time"), [5, 7])
        figures = ("tasks_completed", "wait_max_s", "delay_mean_s", "bounded_slowdown_mean", "recorded_wait_mean_s")
        self.assertEqual([self.summary()[name] for name in figures], [[2], [3600], [3600], [2], [3 * 3600]])

    def test_an_entry_that_a_sweep_empties_is_still_known(self):
        self.write_jobs([job(HOUR, partition="p")] * 2)
        policy = slurm(partitions=[{"name": "p", "hosts": ["old", "new"]}])
        self.run_plan([hosts(1, "old"), hosts(1, "new")], policy, sweep={"topology.clusters[0].hosts[1].count": [0, 1]})
        self.assertEqual(self.summary()["wait_max_s"], [3600, 0])

    def test_a_sweep_of_backfill_leaves_the_other_type_alone(self):
        self.write_jobs([job(HOUR), job(HOUR, nodes=2), job(60 * SECOND, SECOND)])
        policies = [{"type": "batch"}, slurm(), slurm(backfill=False)]
        done = self.run_plan(
            [hosts(2)], allocationPolicies=policies, sweep={"allocationPolicy.backfill.interval": ["10 s", "2 min"]}
        )
        self.assertIn("leaves some scenarios unchanged", done.stderr)
        starts = sorted(self.times("start_time", scenario, SECOND)[2] for scenario in range(6))
        self.assertEqual(starts, [1, 1, 10, 120, 7200, 7200])

    def test_an_outage_that_never_ends_is_refused(self):
        self.write_jobs([job(DAY)])
        constant = {"iatSampler": 1, "durationSampler": 1e15, "nohSampler": 1}
        outages = {"type": "custom", **{key: {"type": "constant", "value": value} for key, value in constant.items()}}
        experiment = self.experiment([hosts()], slurm(priority={"weightAge": 1}), failureModels=[outages])
        self.assertIn("never ends", self.refusal("run", experiment))

    def test_an_impossible_task_is_named_with_its_labels(self):
        self.write_jobs([job(HOUR, features="fast"), job(HOUR, features="slow")])
        done = self.run_plan([hosts(features=["fast"])], slurm())
        self.assertRegex(done.stderr, '1 task fit no host.*task 2.*features "slow"')


class JobTable(CapacityTest):
    def test_it_has_the_four_labels_under_slurm_or_if_the_workload_has_one(self):
        labels = ["user", "account", "partition", "qos"]
        self.write_jobs([job(HOUR)])
        self.run_plan([hosts()])
        self.assertNotIn("user", self.jobs())
        self.run_plan([hosts()], slurm())
        self.assertEqual(list(self.jobs())[-4:], labels)
        self.write_jobs([job(HOUR, user="ann"), job(HOUR)])
        self.run_plan([hosts()])
        self.assertEqual([self.jobs()[name] for name in labels], [["ann", None]] + [[None, None]] * 3)
        chosen = {"filesToExport": ["job"], "computeExportConfig": {"jobExportColumns": ["user"]}}
        self.run_plan([hosts()], exportModels=[chosen])
        self.assertEqual(list(self.jobs()), ["user", "task_id", "task_name"])

    def test_any_label_can_be_chosen(self):
        labels = {"reservation": "course", "features": "fat", "array": "17"}
        self.write_jobs([job(HOUR, **labels), job(HOUR)])
        self.run_plan([hosts()], exportModels=[{"computeExportConfig": {"jobExportColumns": list(labels)}}])
        self.assertEqual([self.jobs()[name] for name in labels], [[text, None] for text in labels.values()])


class Refusals(CapacityTest):
    def test_each_names_its_place_and_its_cause(self):
        self.write_jobs([job(HOUR)])
        part = {"name": "p", "hosts": ["node"], "default": True}
        chain = [{"account": f"a{depth}", "parent": f"a{depth + 1}"} for depth in range(101)]
        for keys, message in [
            ({"partitions": [part | {"hosts": ["nodes"]}]}, r"partitions\[0\].hosts\[0\].*did you mean node\?"),
            ({"partitions": [part | {"hosts": ["node[1-2]"]}]}, "position 2 among 2 hosts"),
            ({"partitions": [part | {"hosts": ["node[1-0]"]}]}, '"1-0" where it needs a position'),
            ({"partitions": [part | {"hosts": ["main"]}]}, "both a cluster and a host entry"),
            ({"partitions": [part, part | {"default": False}]}, r'partitions\[1\] repeats "p"'),
            ({"partitions": [part, part | {"name": "q"}]}, r'partitions\[1\] makes "q" the default'),
            ({"qos": [{"name": "q"}] * 2}, r"qos\[1\] repeats"),
            ({"qos": [{"name": "q", "perUser": {"cpu": -1}}]}, "perUser.cpu is -1"),
            ({"associations": [{"account": "a", "user": "u"}] * 2}, 'repeats the user "u" of the account "a"'),
            ({"associations": [{"account": "a", "user": "u", "parent": "b"}]}, "both user and parent"),
            ({"associations": [{"account": "root", "parent": "a"}]}, "root > a > root"),
            ({"associations": chain}, "more than 100 accounts above it"),
            ({"associations": [{"account": "a", "shares": "many"}]}, "a number or parent"),
            ({"priority": {"weightAge": -1}}, "weightAge is -1"),
            *(({"priority": {key: 0}}, f"{key} is 0") for key in ("calcPeriod", "maxAge", "dampening")),
            ({"backfill": {"resolution": 0}}, "backfill.resolution is 0"),
            ({"backfill": {"interval": 30}}, "a bare number is milliseconds"),
            ({"backfill": "easy"}, "false or an object"),
            ({"type": "batch", "backfill": False}, "one of none, easy"),
            ({"downtime": [{"start": "2025-03-02", "end": "2025-03-01", "hosts": []}]}, "before its start"),
            ({"replayUntil": START // SECOND}, "replayUntil is 1740787200, .* looks like seconds since 1970"),
            ({"downtime": [{"start": 0, "end": 20250302, "hosts": []}]}, r"downtime\[0\].end .* without its marks"),
            ({"replayUntil": "2025-03-02"}, "needs the column recorded_wait"),
        ]:
            with self.subTest(message):
                experiment = self.experiment([hosts(2), hosts(1, "main")], slurm(**keys))
                self.assertRegex(self.refusal("run", experiment), rf"experiment.json:\d+:\d+: .*{message}")
                self.assertFalse((self.folder / "output").exists())

    def test_what_is_not_listed_gets_a_warning(self):
        self.write_jobs([job(HOUR, partition="p"), job(HOUR, partition="debug")])
        done = self.run_plan([hosts()], slurm(partitions=[{"name": "p", "hosts": ["node"], "qos": "q"}]))
        self.assertRegex(done.stderr, 'lacks 1 partition.*"debug"')
        self.assertIn('the qos "q", which is not listed', done.stderr)
        self.assertNotIn("no cluster", done.stderr)


class Imports(CapacityTest):
    def test_sacct_gives_priorities_reservations_and_features(self):
        times = "2025-03-01T00:00:00|2025-03-01T00:00:00|2025-03-01T01:00:00|1|1"
        rows = ["4294901759|course||a&b|c", "7||gres/gpu=2,gres/gpu:v100=2|a,b|c", "||gres/gpu:v100=1|", "0|||[a|b]"]
        header = "JobID|Submit|Start|End|NNodes|NCPUS|Priority|Reservation|AllocTRES|Constraints"
        for end in ("", "|"):
            lines = [header, *(f"{number}|{times}|{row}" for number, row in enumerate(rows, 1))]
            self.write("log.txt", "".join(f"{line}{end}\n" for line in lines))
            done = self.rackcast("import", "sacct", "log.txt", "-o", f"jobs{len(end)}", "--core-speed", 1000)
            self.assertIn('log.txt:5: Constraints is "[a|b]"', done.stderr)
            tasks = self.table(f"jobs{len(end)}/tasks.parquet")
            self.assertEqual(tasks["priority"], [4294901759, 7, None, 0])
            self.assertEqual(tasks["reservation"], ["course", "", "", ""])
            self.assertEqual(tasks["features"], ["a&b|c", "a&b&gpu:v100|c&gpu:v100", "gpu:v100", ""])

    def test_swf_gives_users_accounts_queues_and_partitions(self):
        self.write("log.swf", "1 0 0 9 1 9 -1 1 9 -1 1 7 0 1 3 2 -1 -1\n2 0 0 9 1 9 -1 1 9 -1 1 -1 4 1 -1 -1 -1 -1\n")
        self.rackcast("import", "swf", "log.swf", "-o", "jobs", "--core-speed", 1000)
        tasks = self.table("jobs/tasks.parquet")
        self.assertEqual(
            [tasks[name] for name in ("user", "account", "qos", "partition")],
            [["u7", ""], ["a0", "a4"], ["q3", ""], ["p2", ""]],
        )


if __name__ == "__main__":
    unittest.main()
