"""Submits studies to a real Slurm of one node, which this file starts on loopback and stops again."""

import contextlib
import ipaddress
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

from harness import SANITIZERS, skip_file
from studies import CAPACITY, RESULTS, StudyTest

PROGRAMS = ("mungekey", "munged", "slurmctld", "slurmd", "sbatch", "scancel", "scontrol", "sinfo", "squeue")
HOST = socket.gethostname().split(".")[0]
CONFIGURATION = """\
ClusterName=test
SlurmctldHost={host}({address})
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket={folder}/munge.sock
SlurmUser=root
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName={host} NodeAddr={address} CPUs=4
PartitionName=main Nodes=ALL Default=YES
"""


def loopback_address():
    """The daemons bind what the host's name resolves to, so that must be loopback and nothing else."""
    try:
        found = {entry[4][0] for name in (HOST, socket.gethostname()) for entry in socket.getaddrinfo(name, None)}
    except OSError:
        return None
    is_safe = all(ipaddress.ip_address(address).is_loopback for address in found)
    return min((address for address in found if is_safe and "." in address), default=None)


def free_ports(address):
    with socket.create_server((address, 0)) as first, socket.create_server((address, 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


def listening_addresses(process):
    own = set()
    for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            own.add(os.readlink(descriptor))
    for table in Path("/proc/net").glob("tcp*"):
        for row in map(str.split, table.read_text().splitlines()[1:]):
            if row[3] == "0A" and f"socket:[{row[9]}]" in own:
                words = re.findall("." * 8, row[1].split(":")[0])
                yield ipaddress.ip_address(b"".join(int(word, 16).to_bytes(4, sys.byteorder) for word in words))


def slurm(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True, timeout=60).stdout.strip()


def wait_for(holds, what):
    deadline = time.monotonic() + 120
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain for {what}")
        time.sleep(0.1)


def wait_for_empty_queue():
    wait_for(lambda: not slurm("squeue", "-h"), "an empty queue")


def start_daemon(folder, *words):
    def stop():
        daemon.terminate()
        try:
            daemon.wait(20)
        except subprocess.TimeoutExpired:
            daemon.kill()
            daemon.wait()

    with (folder / f"{words[0]}.log").open("w") as log:
        daemon = subprocess.Popen(words, stdout=log, stderr=log, cwd=folder)
    unittest.addModuleCleanup(stop)
    return daemon


def setUpModule():
    folder = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    folder.chmod(0o755)
    for name in ("state", "spool"):
        (folder / name).mkdir()
    address = loopback_address()
    text = CONFIGURATION.format(host=HOST, address=address, ports=free_ports(address), folder=folder)
    (folder / "slurm.conf").write_text(text)
    # Nothing may lead a command to a cluster that this machine belongs to.
    for name in [name for name in os.environ if re.match("SLURM|SBATCH|SCANCEL|SCONTROL|SINFO|SQUEUE", name)]:
        del os.environ[name]
    os.environ["SLURM_CONF"] = str(folder / "slurm.conf")

    slurm("mungekey", "-c", "-k", folder / "munge.key")
    files = {"key-file": "key", "socket": "sock", "pid-file": "pid", "seed-file": "seed"}
    start_daemon(folder, "munged", "-F", *(f"--{option}={folder}/munge.{end}" for option, end in files.items()))
    wait_for((folder / "munge.sock").exists, "munged")
    for name in ("slurmctld", "slurmd"):
        daemon = start_daemon(folder, name, "-D")
        wait_for(lambda daemon=daemon: daemon.poll() is not None or any(listening_addresses(daemon)), name)
        addresses = [] if daemon.poll() is not None else list(listening_addresses(daemon))
        if not addresses or not all(address.is_loopback for address in addresses):
            raise RuntimeError(f"{name} listens on {addresses}:\n{(folder / f'{name}.log').read_text()}")
    wait_for(lambda: slurm("sinfo", "-h", "-o", "%T") == "idle", "an idle node")
    unittest.addModuleCleanup(wait_for_empty_queue)
    unittest.addModuleCleanup(slurm, "scancel", "--partition=main")


class OnSlurm(StudyTest):
    def submit(self, *options):
        return self.rackcast("submit", "experiment.json", "--shards", 3, *options).stdout

    def logs(self, pattern, results=RESULTS):
        return [log.read_text() for log in sorted((self.folder / results / "slurm").glob(pattern))]

    def test_waiting_gives_the_results_of_a_local_run(self):
        self.folder /= "it's 100%a \r\n$here\n#PBS -q nowhere\n"
        self.write_inputs()
        shutil.copy(self.folder.parent / "experiment.json", self.folder)
        printed = self.submit("--wait", "--throttle", 2, "--", "--time=0-0:5", "--export=NONE", "--chdir=/")
        self.assert_files(self.reference())
        self.assertIn(self.run_study("-o", "local").stdout.split("\n\n")[1], printed)
        self.assertEqual(["2 runs simulated" in log for log in self.logs("shard-*.log")], [True] * 3)
        self.assertIn("Results of 6 runs", self.logs("gather-*.log")[0])

    def test_logs_reach_a_folder_with_a_backslash(self):
        self.submit("--summary-only", "-o", "back\\slash")
        wait_for_empty_queue()
        self.assertEqual(len(self.logs("shard-?-job-*.log", "back\\slash/study")), 3)
        self.assertIn("Results of 6 runs", self.logs("gather-*.log", "back\\slash/study")[0])

    def test_an_option_without_its_value_loses_no_job(self):
        jobs = re.findall(r"Submitted job (\d+)", self.submit("--throttle", 2, "--", "--hold", "--comment"))
        self.addCleanup(wait_for_empty_queue)
        self.addCleanup(slurm, "scancel", *jobs)
        self.assertEqual(sorted(slurm("squeue", "-h", "-o", "%i").split()), sorted([f"{jobs[0]}_[0-2%2]", jobs[1]]))

    def test_too_many_shards_and_a_mere_trial(self):
        self.sweep({CAPACITY: {"from": 1, "to": 1002}})
        self.assertIn("MaxArraySize", self.refusal("submit", "experiment.json", "--shards", 1002))
        message = self.refusal("submit", "experiment.json", "--shards", 1001, "--", "--test-only")
        self.assertRegex(message, "gave no number for the job array\n.*to start at")

    def test_after_a_cancelled_element_only_that_is_submitted_again(self):
        array, gather = re.findall(r"Submitted job (\d+)", self.submit("--", "--hold"))
        slurm("scancel", f"{array}_1")
        slurm("scontrol", "release", f"{array}_[0,2],{gather}")
        wait_for_empty_queue()
        self.assertIn("2 of 6 runs are missing, in shard 1 of 3", self.logs("gather-*.log")[0])
        self.assert_no_summary()
        written = {table: table.stat().st_mtime_ns for table in self.folder.glob(f"{RESULTS}/raw-output/*/*/*")}
        self.assertEqual(len(written), 4 * 6)

        self.assertIn("2 runs in shard 1 of 3", self.submit())
        wait_for_empty_queue()
        self.assertEqual(len(self.logs("shard-*.log")), 3)
        self.assertEqual({table: table.stat().st_mtime_ns for table in written}, written)
        self.assert_files(self.reference())


if __name__ == "__main__":
    os.environ["PATH"] += ":/usr/sbin"
    if SANITIZERS:
        skip_file("the test on Slurm runs without sanitizers; test_submit.py runs with them")
    if not all(map(shutil.which, PROGRAMS)):
        skip_file("this machine has no Slurm; tools/install-slurm installs it")
    if os.geteuid() != 0:
        skip_file("only root can start Slurm's daemons")
    if not loopback_address():
        skip_file(f"Slurm would not stay on loopback, since the name {HOST} does not resolve to it alone")
    unittest.main()
