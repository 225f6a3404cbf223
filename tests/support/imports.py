"""What a run of the hook imports. `-X importtime` does not see modules taken from the archive."""

import subprocess
import sys

from tests.support.home import HOOK_SCRIPT

_REPORT_AT_EXIT = """
import os, sys
before, leave = set(sys.modules), os._exit
def report(status):
    os.write(2, " ".join(set(sys.modules) - before).encode())
    leave(status)
os._exit = report
del sys.argv[0]
exec(open(sys.argv[0], encoding="utf-8").read(), {"__file__": sys.argv[0]})
"""


def modules_of_hook(payload, *flags, host="claude"):
    """Return the modules that the hook adds to those of a started interpreter, and its output."""
    command = [sys.executable, "-I", *flags, "-c", _REPORT_AT_EXIT, HOOK_SCRIPT, "--host", host]
    done = subprocess.run(command, input=payload, capture_output=True, text=True)
    return set(done.stderr.split()), done.stdout
