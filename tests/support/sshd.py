"""A real sshd on loopback with throwaway keys, and an `ssh` on PATH that is configured for it alone."""

import contextlib
import getpass
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from support.terminal import eventually

SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
SSH = shutil.which("ssh")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def descendants(pid):
    listed = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True).stdout
    parents = {int(child): int(parent) for child, parent in map(str.split, listed.splitlines())}
    found = [pid]
    for each in found:
        found += [child for child, parent in parents.items() if parent == each]
    return found


class Sshd:
    """The host `box` is known to the client; `stranger` is the same server with a key that is not."""

    def __init__(self, folder: Path, monkeypatch):
        if not (SSHD and SSH):
            pytest.skip("OpenSSH's server is not installed")
        if os.geteuid() == 0 and not Path("/run/sshd").is_dir():
            pytest.skip("as root, sshd needs /run/sshd")
        self.folder, self.port, self.user = folder, free_port(), getpass.getuser()
        self._process = None
        for key in ("host", "user"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        (folder / "known_hosts").write_text(f"box {(folder / 'host.pub').read_text()}")
        (folder / "ssh_config").write_text(
            f"Host stranger\n HostKeyAlias stranger\n"
            f"Host behind\n ProxyJump box\n"
            f"Host *\n HostName 127.0.0.1\n Port {self.port}\n HostKeyAlias box\n IdentityFile {folder}/user\n"
            f" IdentitiesOnly yes\n IdentityAgent none\n UserKnownHostsFile {folder}/known_hosts\n"
            " GlobalKnownHostsFile /dev/null\n"
        )
        (folder / "bin").mkdir()
        (folder / "bin/ssh").write_text(f'#!/bin/sh\nexec {SSH} -F {folder}/ssh_config "$@"\n')
        (folder / "bin/ssh").chmod(0o755)
        monkeypatch.setenv("PATH", f"{folder}/bin:{os.environ['PATH']}")
        self.start()

    def start(self, path="/usr/bin:/bin"):
        """The far side starts in `folder`, has only `path`, and greets as some login scripts do."""
        (self.folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {self.folder}/host\nPidFile none\nStrictModes no\n"
            f"AuthorizedKeysFile {self.folder}/user.pub\nAuthenticationMethods publickey\nUsePAM no\n"
            f"SetEnv HOME={self.folder}\n"
            f"ForceCommand echo Welcome; cd {self.folder}; PATH={path}; exec $SSH_ORIGINAL_COMMAND\n"
        )
        log = self.folder / "sshd.log"
        log.write_text("")
        self._process = subprocess.Popen([SSHD, "-D", "-f", self.folder / "sshd_config", "-E", log])
        eventually(lambda: "Server listening" in log.read_text(), log.read_text)

    def kill(self):
        """With every connection, and without a goodbye."""
        if self._process:
            for pid in descendants(self._process.pid):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            self._process.wait()
            self._process = None
