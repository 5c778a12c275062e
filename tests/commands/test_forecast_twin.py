"""Random workflows must play as they do in a plain model, which looks at every job in every round."""

import csv
import graphlib
import random
import unittest
from dataclasses import dataclass

from harness import SANITIZERS, CommandTest

ROUND = 10
SECTIONS = ["A", "B", "C"]


@dataclass
class Case:
    run_s: dict
    wait_s: int
    total: int
    waiting: int
    kind: str
    wrapped: list
    fewest: int
    most: int
    longest_hours: int


class PlainModel:
    """Jobs are (member, chunk, section). Each has a limit of one hour, which none reaches."""

    def __init__(self, parents, case):
        self.parents, self.case = parents, case
        self.ancestors, self.depth = {}, {}
        for job in graphlib.TopologicalSorter(parents).static_order():
            self.ancestors[job] = parents[job].union(*(self.ancestors[parent] for parent in parents[job]))
            self.depth[job] = max((self.depth[parent] + 1 for parent in parents[job]), default=0)
        self.times, self.batch_jobs, self.released, self.now = {}, [], set(), 0

    def can_follow(self, job, pack=()):
        done = {other for other, (_, _, finish) in self.times.items() if finish <= self.now}
        return job not in self.times and self.parents[job] <= done.union(pack)

    def has_room(self):
        total = sum(end > self.now for _, end in self.batch_jobs)
        return total < self.case.total and sum(start > self.now for start, _ in self.batch_jobs) < self.case.waiting

    def submit(self, pack):
        first = start = self.now + self.case.wait_s
        for job in pack:
            self.times[job] = (self.now, start, start + self.case.run_s[job[2]])
            start = self.times[job][2] if self.case.kind == "vertical" else start
        self.batch_jobs.append((first, max(self.times[job][2] for job in pack)))

    def unpacked(self):
        return {job for job in self.parents if job[2] in self.case.wrapped} - self.times.keys() - self.released

    def may_go(self, pack):
        rest = self.unpacked() - set(pack)
        return len(pack) >= self.case.fewest or all(pack[0] in self.ancestors[job] for job in rest)

    def submit_vertical_packs(self):
        jobs = sorted(self.unpacked(), key=lambda job: (job[0], job[1], self.depth[job], job[2]))
        for position, first in enumerate(jobs):
            if not self.can_follow(first) or not self.has_room():
                continue
            pack = [first]
            for job in jobs[position + 1 :]:
                if job[0] == first[0] and self.can_follow(job, pack):
                    pack.append(job)
            pack = pack[: min(self.case.most, self.case.longest_hours)]
            if self.may_go(pack):
                self.submit(pack)

    def in_order(self, jobs):
        return sorted(filter(self.can_follow, jobs), key=lambda job: (-SECTIONS.index(job[2]), job))

    def submit_singles(self):
        for job in self.in_order(self.parents.keys() - self.unpacked()):
            if self.has_room():
                self.submit([job])

    def play(self):
        while len(self.times) < len(self.parents):
            if self.case.kind == "vertical":
                self.submit_vertical_packs()
            elif (pack := self.in_order(self.unpacked())[: self.case.most]) and self.has_room() and self.may_go(pack):
                self.submit(pack)
            self.submit_singles()
            if all(end <= self.now for _, end in self.batch_jobs):
                self.released.update(self.in_order(self.unpacked()))
                self.submit_singles()
            self.now += ROUND
        return self.times


def job_of(name):
    _, _, member, chunk, section = name.split("_")
    return member, int(chunk), section


class Twin(CommandTest):
    def configure(self, chance):
        case = Case(
            run_s={section: chance.randint(1, 60) for section in SECTIONS},
            wait_s=chance.randint(1, 40),
            total=chance.choice([1, 2, 3, 99]),
            waiting=chance.choice([1, 2, 99]),
            kind=chance.choice(["vertical", "horizontal"]),
            wrapped=chance.sample(SECTIONS, chance.randint(0, 2)),
            fewest=chance.choice([1, 2, 2]),
            most=chance.choice([1, 2, 3, 99]),
            longest_hours=chance.choice([1, 3, 48]),
        )
        jobs = {}
        for position, section in enumerate(SECTIONS):
            possible = SECTIONS[:position] + [f"{other}-{back}" for other in SECTIONS for back in (1, 2)]
            dependencies = " ".join(chance.sample(possible, chance.randint(0, 3)))
            jobs[section] = {"RUNNING": "chunk", "WALLCLOCK": "01:00", "DEPENDENCIES": dependencies}
        wrapper = {"TYPE": case.kind, "JOBS_IN_WRAPPER": case.wrapped, "MIN_WRAPPED": case.fewest}
        experiment = {"DATELIST": "2000", "MEMBERS": chance.choice(["a", "a b", "a b c"]), "CHUNKSIZEUNIT": "day"}
        configuration = {
            "DEFAULT": {"EXPID": "x", "HPCARCH": "hpc"},
            "CONFIG": {"TOTALJOBS": case.total, "MAXWAITINGJOBS": case.waiting},
            "EXPERIMENT": experiment | {"NUMCHUNKS": chance.randint(1, 5)},
            "PLATFORMS": {"HPC": {"MAX_WALLCLOCK": f"{case.longest_hours}:00"}},
            "WRAPPERS": {"W": wrapper | {"MAX_WRAPPED": case.most}},
            "JOBS": jobs,
        }
        self.write("x.yml", configuration)
        return case

    def test_random_workflows(self):
        for seed in range(5 if SANITIZERS else 40):
            with self.subTest(seed=seed):
                case = self.configure(random.Random(seed))
                parents = {}
                for edge in csv.DictReader(self.rackcast("workflow", "x.yml", "--edges").stdout.splitlines()):
                    parents.setdefault(job_of(edge["child"]), set()).update(map(job_of, edge["parent"].split()))
                times = [f"--time={section}={seconds}s" for section, seconds in case.run_s.items()]
                self.rackcast("forecast", "x.yml", *times, f"--wait={case.wait_s}s", "-o", "out")
                with open(self.folder / "out/0/history.csv") as file:
                    played = {
                        job_of(row["name"]): (int(row["submit"]), int(row["start"]), int(row["finish"]))
                        for row in csv.DictReader(file)
                    }
                self.assertEqual(played, PlainModel(parents, case).play(), case)


if __name__ == "__main__":
    unittest.main()
