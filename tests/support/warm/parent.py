"""Import daimon-ls once, and fork a process for each launcher that connects.

`parent.py SOCKET SOCKET_FOR_CHILDREN` runs until its standard input closes. The name of the socket
says whether to import one of the servers too.
"""

import atexit
import gc
import marshal
import os
import pkgutil
import re
import runpy
import select
import shutil
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).parent
_NEVER_IMPORTED = r"__main__|\.(demo|vectors|sentence_model)\b"
_SERVERS = {"serve": "lsp", "mcp": "mcp"}
_IMPORTED_LATE = ("pathspec", "random", "tempfile", "tomli", "tree_sitter_python")
_LONGEST_MESSAGE = 1 << 18


def import_everything(name):
    other_servers = [rf"\.{package}\b" for server, package in _SERVERS.items() if server != name]
    left_out = re.compile("|".join([_NEVER_IMPORTED, *other_servers]))

    def import_package(package):
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            if not left_out.search(module.name):
                imported = import_module(module.name)
                if module.ispkg:
                    import_package(imported)

    import_package(import_module("daimon_ls"))
    for module in _IMPORTED_LATE:
        import_module(module)


def fork_for_each_launcher(address, patterns):
    """Serve launchers. Return only in a forked process, with its request and its streams."""
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    listener.bind(address)
    listener.listen()
    os.write(1, b"ready\n")
    running = {}  # for the pidfd of each forked process, its id and its launcher's connection
    while True:
        launchers = {line: pid for pid, line in running.values() if line.fileno() >= 0}
        ready = select.select([0, listener, patterns, *launchers, *running], [], [])[0][0]
        if ready == 0:
            for pid, _ in running.values():
                os.kill(pid, signal.SIGKILL)
            shutil.rmtree(Path(address).parent)
            os._exit(0)
        elif ready is patterns:
            for pattern, flags in marshal.loads(patterns.recv(_LONGEST_MESSAGE)):
                re.compile(pattern, flags)
        elif ready in launchers:  # the launcher has been ended
            os.kill(launchers[ready], signal.SIGKILL)
            ready.close()
        elif ready in running:
            pid, line = running.pop(ready)
            os.close(ready)
            status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            with suppress(OSError), line:
                line.send(b"%d" % status)
        else:
            line, _ = listener.accept()
            request, streams, _, _ = socket.recv_fds(line, _LONGEST_MESSAGE, 3)
            if not request:
                line.close()
            elif pid := os.fork():
                running[os.pidfd_open(pid)] = pid, line
                for descriptor in streams:
                    os.close(descriptor)
            else:
                for inherited in (listener, patterns, line, *launchers):
                    inherited.close()
                for descriptor in running:
                    os.close(descriptor)
                return marshal.loads(request), streams


def take_over(request, streams):
    """Give this process the launcher's arguments, folder, environment and streams."""
    sys.argv, folder, environment = request
    os.chdir(folder)
    os.environb.clear()
    os.environb.update(environment)
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
        os.close(descriptor)
    sys.stdout.reconfigure(line_buffering=os.isatty(1))


def run(to_parent):
    """Run the program, and return its exit status.

    Tell the parent which regular expressions it compiled, which took a third of its time.
    """
    known = set(re._cache)
    is_child_task = sys.argv == ["child"]
    status = import_module("daimon_ls.child" if is_child_task else "daimon_ls.cli.entry").main()
    with suppress(OSError):
        if new := [(key[1], int(key[2])) for key in list(re._cache) if key not in known]:
            to_parent.send(marshal.dumps(new), socket.MSG_DONTWAIT)
    return status or 0


def leave(statuses):
    """Exit without taking the interpreter apart, which is slow after a fork."""
    for status in statuses:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, ValueError):
                stream.flush()
        os._exit(status)


def main(address, for_children):
    statuses = []
    atexit.register(leave, statuses)  # registered first, so that it runs after all the others
    import_everything(Path(address).name)
    runpy.run_path(str(HERE.parent / "clock.py"))["never_wait"](setattr)
    patterns, to_parent = socket.socketpair(type=socket.SOCK_DGRAM)
    gc.freeze()
    take_over(*fork_for_each_launcher(address, patterns))
    if sys.argv[1:2] in (["serve"], ["mcp"], ["hook"]):
        launcher = (sys.executable, "-I", "-S", str(HERE / "launcher.py"), for_children, "child")
        import_module("daimon_ls.system.spawn")._COMMAND = launcher
    statuses.append(run(to_parent))


if __name__ == "__main__":
    main(*sys.argv[1:])
