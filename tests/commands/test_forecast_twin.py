"""Random workflows must play as they do in a plain model, which looks at every job in every round."""

import csv
import graphlib
import os
import random
import unittest
from dataclasses import dataclass

from harness import SANITIZERS, CommandTest

ROUND = 10
SECTIONS = ["A", "B", "C"]
PROCESSORS = {"A": 1, "B": 2, "C": 3}
KINDS = ["vertical", "horizontal", "vertical-horizontal", "horizontal-vertical"]


@dataclass
class Case:
    run_s: dict
    wait_s: int
    total: int
    waiting: int
    kind: str
    wrapped: list
    policy: str
    fewest_v: int
    fewest_h: int
    most_v: int
    most_h: int
    most_of_section: dict
    most_processors: int
    longest_hours: int


class PlainModel:
    """Jobs are (member, chunk, section). Each has a limit of one hour, which none reaches.

    A pack is a list of stages that run in turn, a stage a list of chains side by side, and a chain a list of jobs.
    """

    def __init__(self, parents, case):
        self.parents, self.case = parents, case
        self.ancestors, self.depth = {}, {}
        for job in graphlib.TopologicalSorter(parents).static_order():
            self.ancestors[job] = parents[job].union(*(self.ancestors[parent] for parent in parents[job]))
            self.depth[job] = max((self.depth[parent] + 1 for parent in parents[job]), default=0)
        self.times, self.batch_jobs, self.now = {}, [], 0

    def can_follow(self, job, pack=()):
        done = {other for other, (_, _, finish) in self.times.items() if finish <= self.now}
        return job not in self.times and self.parents[job] <= done.union(pack)

    def has_room(self):
        total = sum(end > self.now for _, end in self.batch_jobs)
        return total < self.case.total and sum(start > self.now for start, _ in self.batch_jobs) < self.case.waiting

    def submit(self, pack):
        end = self.now + self.case.wait_s
        for stage in pack:
            stage_start = end
            for chain in stage:
                start = stage_start
                for job in chain:
                    self.times[job] = (self.now, start, start + self.case.run_s[job[2]])
                    start = self.times[job][2]
                end = max(end, start)
        self.batch_jobs.append((self.now + self.case.wait_s, end))

    def unpacked(self):
        jobs = [job for job in self.parents if job[2] in self.case.wrapped and job not in self.times]
        return sorted(jobs, key=lambda job: (job[0], job[1], self.depth[job], job[2]))

    def may_go(self, pack):
        jobs = jobs_in(pack)
        height, width = sum(max(map(len, stage)) for stage in pack), max(map(len, pack))
        is_high, is_wide = height >= self.case.fewest_v, width >= self.case.fewest_h
        if {"vertical": is_high, "horizontal": is_wide}.get(self.case.kind, is_high and is_wide and len(jobs) > 1):
            return True
        rest = set(self.unpacked()) - set(jobs)
        return self.case.policy == "flexible" and all(self.ancestors[job] & set(jobs) for job in rest)

    def is_section_full(self, job, jobs):
        return sum(other[2] == job[2] for other in jobs) == self.case.most_of_section.get(job[2])

    def chain_from(self, first, most_processors=None):
        jobs, chain = self.unpacked(), [first]
        for job in jobs[jobs.index(first) + 1 :]:
            begins_a_chain = self.case.kind != "vertical" and self.can_follow(job)
            if job[0] != first[0] or not self.can_follow(job, chain) or begins_a_chain:
                continue
            is_too_wide = most_processors is not None and PROCESSORS[job[2]] > most_processors
            is_full = len(chain) == min(self.case.most_v, self.case.longest_hours)
            if is_full or is_too_wide or self.is_section_full(job, chain):
                break
            chain.append(job)
        return chain

    def abreast(self, jobs):
        taken = []
        for job in jobs:
            if self.is_section_full(job, taken):
                continue
            processors = sum(PROCESSORS[other[2]] for other in [*taken, job])
            if taken and (len(taken) == self.case.most_h or processors > self.case.most_processors):
                break
            taken.append(job)
        return [[job] for job in taken]

    def wide_pack(self):
        if self.case.kind == "horizontal":
            return [self.abreast(self.in_order(self.unpacked()))]
        pack = [self.abreast(filter(self.can_follow, self.unpacked()))]
        if self.case.kind == "vertical-horizontal":
            for chain in pack[0]:
                others = sum(max(PROCESSORS[job[2]] for job in other) for other in pack[0] if other is not chain)
                chain[:] = self.chain_from(chain[0], max(self.case.most_processors - others, PROCESSORS[chain[0][2]]))
            return pack
        while len(pack) < min(self.case.most_v, self.case.longest_hours):
            jobs = jobs_in(pack)
            later = [job for job in self.unpacked() if job not in jobs and not self.can_follow(job)]
            if not (stage := self.abreast(job for job in later if self.can_follow(job, jobs))):
                break
            pack.append(stage)
        return pack

    def submit_packs(self):
        if self.case.kind != "vertical":
            if jobs_in(pack := self.wide_pack()) and self.has_room() and self.may_go(pack):
                self.submit(pack)
            return
        while self.has_room():
            packs = ([[self.chain_from(job)]] for job in self.unpacked() if self.can_follow(job))
            if not (pack := next(filter(self.may_go, packs), None)):
                return
            self.submit(pack)

    def in_order(self, jobs):
        return sorted(filter(self.can_follow, jobs), key=lambda job: (-SECTIONS.index(job[2]), job))

    def submit_singly(self, jobs):
        for job in self.in_order(jobs):
            if self.has_room():
                self.submit([[[job]]])

    def play(self):
        """The times of all jobs, or None if some wait for ever."""
        while len(self.times) < len(self.parents):
            self.submit_packs()
            self.submit_singly(self.parents.keys() - self.unpacked())
            if all(end <= self.now for _, end in self.batch_jobs):
                if self.case.policy != "flexible":
                    return None
                self.submit_singly(self.unpacked())
            self.now += ROUND
        return self.times


def jobs_in(pack):
    return [job for stage in pack for chain in stage for job in chain]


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
            kind=(kind := chance.choice(KINDS)),
            wrapped=chance.sample(SECTIONS, chance.choice([0, 1, 1, 2, 2, 3])),
            policy=chance.choice(["flexible"] * 6 + ["mixed", "strict"]),
            fewest_v=chance.choice([1, 2, 2, 3, 4]),
            fewest_h=chance.choice([1, 2, 2, 3]),
            most_v=chance.choice([1, 2, 3, 99, 99]),
            most_h=chance.choice([1, 2, 3, 99, 99]),
            most_of_section={} if "-" in kind else {section: chance.choice([1, 2, 99, 99]) for section in SECTIONS},
            most_processors=chance.choice([2, 5, 99]),
            longest_hours=chance.choice([1, 3, 48]),
        )
        jobs = {}
        for position, section in enumerate(SECTIONS):
            possible = SECTIONS[:position] + [f"{other}-{back}" for other in SECTIONS for back in (1, 2)]
            dependencies = " ".join(chance.sample(possible, chance.randint(0, 3)))
            jobs[section] = {"RUNNING": "chunk", "WALLCLOCK": "01:00", "DEPENDENCIES": dependencies}
            jobs[section] |= {"PROCESSORS": PROCESSORS[section], "MAX_WRAPPED": case.most_of_section.get(section)}
        wrapper = {"TYPE": case.kind, "JOBS_IN_WRAPPER": case.wrapped, "POLICY": case.policy}
        wrapper |= {"MIN_WRAPPED_V": case.fewest_v, "MIN_WRAPPED_H": case.fewest_h}
        wrapper |= {"MAX_WRAPPED_V": case.most_v, "MAX_WRAPPED_H": case.most_h}
        experiment = {"DATELIST": "2000", "MEMBERS": chance.choice(["a", "a b", "a b c"]), "CHUNKSIZEUNIT": "day"}
        configuration = {
            "DEFAULT": {"EXPID": "x", "HPCARCH": "hpc"},
            "CONFIG": {"TOTALJOBS": case.total, "MAXWAITINGJOBS": case.waiting},
            "EXPERIMENT": experiment | {"NUMCHUNKS": chance.randint(1, 5)},
            "PLATFORMS": {"HPC": {"MAX_WALLCLOCK": f"{case.longest_hours}:00", "MAX_PROCESSORS": case.most_processors}},
            "WRAPPERS": {"W": wrapper},
            "JOBS": jobs,
        }
        self.write("x.yml", configuration)
        return case

    def test_random_workflows(self):
        for seed in range(5 if SANITIZERS else int(os.environ.get("RACKCAST_SEEDS", "120"))):
            with self.subTest(seed=seed):
                case = self.configure(random.Random(seed))
                parents = {}
                for edge in csv.DictReader(self.rackcast("workflow", "x.yml", "--edges").stdout.splitlines()):
                    parents.setdefault(job_of(edge["child"]), set()).update(map(job_of, edge["parent"].split()))
                times = [f"--time={section}={seconds}s" for section, seconds in case.run_s.items()]
                expected = PlainModel(parents, case).play()
                options = ["x.yml", *times, f"--wait={case.wait_s}s", "-o", "out"]
                done = self.rackcast("forecast", *options, status=0 if expected else 1)
                if not expected:
                    self.assertIn("waited for ever", done.stderr)
                    continue
                with open(self.folder / "out/0/history.csv") as file:
                    played = {
                        job_of(row["name"]): (int(row["submit"]), int(row["start"]), int(row["finish"]))
                        for row in csv.DictReader(file)
                    }
                self.assertEqual(played, expected, case)


if __name__ == "__main__":
    unittest.main()
