"""A real one-node Slurm cluster on loopback, with a throwaway munge key."""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.sshd import free_port
from support.terminal import eventually

DAEMONS = {
    name: shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") for name in ("munged", "slurmctld", "slurmd")
}
CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket={folder}/munge
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
KillWait=5
NodeName={host} NodeAddr=127.0.0.1 CPUs=8
PartitionName=main Nodes={host} Default=YES MaxTime=INFINITE State=UP
"""


def slurm(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True, **options).stdout.strip()


@contextlib.contextmanager
def cluster():
    if not all(DAEMONS.values()) or not shutil.which("sbatch") or os.geteuid():
        pytest.skip("needs root, and Slurm's daemons installed")
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch, contextlib.ExitStack() as stack:
        folder = Path(name)
        host = socket.gethostname().partition(".")[0]
        (folder / "slurm.conf").write_text(CONFIG.format(host=host, folder=folder, ports=(free_port(), free_port())))
        (folder / "key").touch(0o600)
        (folder / "key").write_bytes(os.urandom(128))
        (folder / "spool").mkdir()
        patch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        log = stack.enter_context((folder / "log").open("w"))

        def start(name, *arguments):
            daemon = subprocess.Popen([DAEMONS[name], *arguments], stdout=log, stderr=log, cwd=folder)
            stack.callback(daemon.wait)
            stack.callback(daemon.terminate)

        def said(*command):
            return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()

        files = {"socket": "munge", "key-file": "key", "pid-file": "munged.pid", "seed-file": "seed"}
        start("munged", "-F", "-f", "--origin=127.0.0.1", *(f"--{key}={folder / file}" for key, file in files.items()))
        eventually((folder / "munge").exists, (folder / "log").read_text)
        start("slurmctld", "-D", "-i")
        start("slurmd", "-D")
        eventually(lambda: said("sinfo", "-h", "-o", "%T") == "idle", (folder / "log").read_text)
        try:
            yield
        finally:
            slurm("scancel", "--partition=main")
            eventually(lambda: not said("squeue", "-h"))
