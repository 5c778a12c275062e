"""Power budgets and shifted starts together with functions and frames."""

import unittest

import pandas as pd
from support import START, START_MS, PackageTest, cluster, experiment, rackcast, shortest_first, starts_s, workload


def each_100_s(column, values):
    return pd.DataFrame({"timestamp": pd.date_range(START, periods=len(values), freq="100s"), column: values})


class Power(PackageTest):
    def test_a_policy_sees_a_shifted_task_from_its_planned_start(self):
        seen = []

        def patient(sim):
            while True:
                seen.extend((task.id, task.ready_ms - START_MS, sim.now_ms - START_MS) for task in sim.queue)
                if len(sim.queue) == 2:
                    all(sim.start(task) for task in sim.queue)
                yield

        # The policy leaves task 1 waiting while nothing runs. That is no standstill, since task 2 is still held.
        study = experiment(patient, trace=workload([(0, 1, 200, 200), (0, 1, 100, 100)]))
        forecast = each_100_s("carbon_intensity", [2, 2, 9, 1, 9, 9, 9])
        study["allocationPolicies"][0]["shift"] = {"maxDelay": "1 h", "forecastTracePath": forecast}
        self.assertEqual(starts_s(rackcast.run(study)), [300, 300])
        self.assertEqual(seen, [(1, 0, 0), (1, 0, 300_000), (2, 0, 300_000)])

    def test_an_order_keeps_to_a_budget_and_a_policy_is_refused(self):
        clusters = [cluster(4, source={"powerBudgetTracePath": each_100_s("power_budget", [500, 500, 600])})]
        trace = workload([(0, 1, 100, 100)] * 4)
        study = experiment(clusters=clusters, trace=trace)
        study["allocationPolicies"][0]["order"] = lambda task: -task.id
        self.assertEqual(starts_s(rackcast.run(study)), [200, 200, 100, 0])
        with self.refused("cannot plan for the powerBudget"):
            rackcast.run(experiment(shortest_first, clusters, trace))


if __name__ == "__main__":
    unittest.main()
