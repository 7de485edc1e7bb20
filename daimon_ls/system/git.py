"""The one place that runs git. `query` asks a checkout; `run` and `blobs` serve sync."""

import functools
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from daimon_ls.system import files
from daimon_ls.system.state_files import StateFile

# Git's own variables that choose a repository, change a command's meaning or add output.
# Those for credentials, proxies and ssh stay, as do names that are not git's, such as GIT_TOKEN.
_STEERING = r"""(?x)GIT_(
        DIR | WORK_TREE | IMPLICIT_WORK_TREE | COMMON_DIR | PREFIX | INTERNAL_\w+ | NAMESPACE
      | CEILING_DIRECTORIES | DISCOVERY_ACROSS_FILESYSTEM | CONFIG | TEMPLATE_DIR | INDEX_\w+
      | OBJECT_DIRECTORY | ALTERNATE_OBJECT_DIRECTORIES | QUARANTINE_PATH | DEFAULT_\w+
      | GRAFT_FILE | SHALLOW_FILE | REPLACE_REF_BASE | REF_\w+ | REFERENCE_\w+ | REFLOG_ACTION
      | (AUTHOR|COMMITTER)_(NAME|EMAIL|DATE) | \w+_PATHSPECS | ATTR_\w+ | NOTES_\w+ | MERGE_\w+
      | DIFF_\w+ | EXTERNAL_DIFF\w* | PAGER\w* | \w*EDITOR | FLUSH | PROGRESS_DELAY | ADVICE
      | TRACE\w* | CURL_VERBOSE | REDIRECT_\w+ | TRANSPORT_HELPER_DEBUG | TRANSLOOP_DEBUG
      | ALLOW_PROTOCOL | PROTOCOL | PROTOCOL_FROM_USER | SMART_HTTP | HTTP_LOW_SPEED_\w+
      | HTTP_MAX_REQUEST\w+ | ALLOC_LIMIT | MMAP_LIMIT | COMMIT_GRAPH_PARANOIA | NO_LAZY_FETCH
      | TEST_\w+ | PYTHON_\w+ | OPTIONAL_LOCKS | FORCE_THREADS
    )"""
_QUIET = {
    "LC_ALL": "C",
    "LANGUAGE": "C",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    # Not merely unset: the configuration can name trace targets too.
    "GIT_TRACE2": "0",
    "GIT_TRACE2_EVENT": "0",
    "GIT_TRACE2_PERF": "0",
}
_QUERY_SECONDS = 30
_FEW_FILES = 6  # that many processes cost less than importing GitPython
# The oldest that is tested. Before 2.32, nothing keeps the user's configuration out of sync.
OLDEST = "2.33"
MISSING = "git is not installed"
CALLERS_INDEX = os.environ.get("GIT_INDEX_FILE", "")  # read before `prepare_process` drops it
# Signals wait here while git starts: leaving then would orphan a process that we do not yet know.
_starting = threading.local()


class Result(NamedTuple):
    code: int | None  # None when git was ended for staying silent too long
    out: bytes
    err: str


def _is_steering(variable: str) -> bool:
    return variable.startswith("GIT_") and re.fullmatch(_STEERING, variable) is not None


def is_user_config_hidden() -> bool:
    """Return whether the caller points git away from the user's file, as Gemini CLI's shell can."""
    return os.environ.get("GIT_CONFIG_GLOBAL", "unset").lower() in ("/dev/null", "nul", "")


def environment() -> dict[str, str]:
    """Return the process's environment without the variables that would redirect git.

    The user's own configuration always counts: it says who they are, and where a remote is.
    """
    kept = {k: v for k, v in os.environ.items() if not _is_steering(k)}
    if is_user_config_hidden():
        del kept["GIT_CONFIG_GLOBAL"]
    for name in ("GIT_SSH", "GIT_SSH_COMMAND"):
        if kept.get(name) == "":  # git would try to run a program with no name
            del kept[name]
    return kept | _QUIET


def prepare_process() -> None:
    """Clean this process's environment, since GitPython can only add variables to it.

    Its import also runs `git version`, which a fault in the user's configuration would make fatal.
    """
    for name in filter(_is_steering, list(os.environ)):
        del os.environ[name]
    os.environ.update(GIT_PYTHON_GIT_EXECUTABLE=os.devnull, GIT_PYTHON_REFRESH="quiet")


class Failed(Exception):
    """A git command failed. The message is git's own reason."""


def output(cwd: Path, *args: str) -> str:
    """Run a quick local command and return its output. Raise Failed if it fails."""
    try:
        done = run(cwd, args, {}, patience=_QUERY_SECONDS)
    except OSError as error:
        raise Failed(error.strerror) from None
    if done.code != 0:
        raise Failed(re.sub(r"\b(fatal|error): ", "", done.err).strip() or "git gave no reason")
    return os.fsdecode(done.out).removesuffix("\n")


def query(cwd: Path, *args: str) -> str | None:
    """Run a quick local command and return its output, or None if it fails."""
    try:
        return output(cwd, *args)
    except Failed:
        return None


def is_installed() -> bool:
    try:
        return bool(_command_line([]))
    except FileNotFoundError:
        return False


def why_unfit(cache_dir: Path) -> str | None:
    """Return why this machine's git cannot sync, or None if it can.

    A version that is new enough is remembered until the day or the program's file changes.
    """
    if not is_installed():
        return MISSING
    # It runs with no configuration, since a fault in that would hide the version.
    unconfigured = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1"}
    record = StateFile(cache_dir / "git.json", durable=False)
    with suppress(OSError):  # the next git command will report it
        program = (
            f"{OLDEST} {time.strftime('%Y-%m-%d')} {files.signature(os.stat(_command_line([])[0]))}"
        )
        if record.read().get("fit") == program:
            return None
        message = run(Path(os.sep), ["version"], unconfigured, patience=_QUERY_SECONDS).out.decode()
        if found := re.search(r"\d+\.\d+", message):
            if [*map(int, found[0].split("."))] < [*map(int, OLDEST.split("."))]:
                return f"git {found[0]} is too old (sync needs {OLDEST} or later)"
            record.write({"fit": program})
    return None


@functools.cache
def _executable(search_path: str) -> str | None:
    """Find git on PATH. Only absolute entries count, so that no checkout can supply its own."""
    name = "git.exe" if sys.platform == "win32" else "git"
    found = (os.path.join(d, name) for d in search_path.split(os.pathsep) if os.path.isabs(d))
    programs = (path for path in found if os.path.isfile(path) and os.access(path, os.X_OK))
    return next((path for path in programs if not _is_stub(path)), None)


def _is_stub(program: str) -> bool:
    """Tell whether this is the git of macOS that only offers to install the developer tools."""
    selector = Path(os.path.realpath(program)).with_name("xcode-select")
    if not selector.exists():
        return False
    asked = subprocess.run([selector, "-p"], stdin=subprocess.DEVNULL, capture_output=True)
    return not (asked.returncode == 0 and os.path.exists(asked.stdout.strip() + b"/usr/bin/git"))


def _command_line(args: Sequence[str]) -> list[str]:
    if program := _executable(os.environ.get("PATH", os.defpath)):
        return [program, *args]
    _executable.cache_clear()  # it may be installed while a server runs
    raise FileNotFoundError(2, MISSING)


def run(
    cwd: Path,
    args: Sequence[str],
    env: Mapping[str, str],
    *,
    patience: float,
    stdin: bytes | None = None,
    inherit: Sequence[int] = (),
) -> Result:
    """Run git with no terminal, and end it with its children after `patience` silent seconds.

    Raises OSError when git cannot be started.
    """
    _starting.signals = []
    try:
        process = subprocess.Popen(
            _command_line(args),
            cwd=cwd,
            env={**environment(), **env},
            stdin=subprocess.DEVNULL if stdin is None else subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            start_new_session=True,
            pass_fds=inherit,
        )
    except BaseException:
        _handle_deferred_signals()
        raise
    return _wait_for_result(process, stdin, patience)


def blobs(cwd: Path, names: Iterable[str], env: Mapping[str, str]) -> dict[str, bytes]:
    """Read files by object id or `COMMIT:PATH`, leaving out what is missing. Raises Failed."""
    names = [name for name in dict.fromkeys(names) if name.isprintable()]
    if len(names) <= _FEW_FILES:
        read = {n: run(cwd, ["cat-file", "blob", n], env, patience=_QUERY_SECONDS) for n in names}
        if all(done.code == 0 for done in read.values()):
            return {name: done.out for name, done in read.items()}
    import git

    class OurGit(git.Git):
        GIT_PYTHON_GIT_EXECUTABLE = _command_line([])[0]

    reader, found = OurGit(cwd), {}
    reader.update_environment(**_QUIET, **env)
    try:
        for name in names:
            try:
                _, kind, _, data = reader.get_object_data(name)
            except ValueError as error:
                if " missing\\n'" not in str(error) and " missing'" not in str(error):
                    raise Failed("git could not read a file of the clone: bad object") from None
            else:
                if os.fsdecode(kind) == "blob":
                    found[name] = data
    finally:
        reader.clear_cache()
    return found


def _wait_for_result(
    process: "subprocess.Popen[bytes]", stdin: bytes | None, patience: float
) -> Result:
    out, err = bytearray(), bytearray()
    heard = time.monotonic()

    def collect(pipe: IO[bytes], into: bytearray) -> None:
        nonlocal heard
        with pipe:
            while chunk := os.read(pipe.fileno(), 1 << 16):
                into += chunk
                heard = time.monotonic()

    def feed(pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            pipe.write(stdin or b"")

    try:  # from here, since starting a thread can take long enough for a signal to arrive
        _handle_deferred_signals()
        readers = [
            _start_thread(collect, process.stdout, out),
            _start_thread(collect, process.stderr, err),
        ]
        if stdin is not None:
            _start_thread(feed, process.stdin)
        waiter = _start_thread(process.wait)
        while waiter.is_alive() and (left := heard + patience - time.monotonic()) > 0:
            waiter.join(left)
    finally:
        if silent := process.returncode is None:
            _kill_process_tree(process)
    readers[0].join(patience)
    readers[1].join(0.5)  # a shared ssh connection outlives git, and keeps this pipe open
    return Result(None if silent else process.returncode, bytes(out), err.decode(errors="replace"))


def end_with_process() -> None:
    """Make SIGTERM and SIGHUP end a running git too, which has a session of its own."""
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, _exit_now_or_after_git_starts)


def _exit_now_or_after_git_starts(number: int, _: object = None) -> None:
    if hasattr(_starting, "signals"):
        _starting.signals.append(number)
    else:
        sys.exit(128 + number)


def _handle_deferred_signals() -> None:
    for number in vars(_starting).pop("signals", ()):
        _exit_now_or_after_git_starts(number)


def _start_thread(target: Callable[..., object], *args: object) -> threading.Thread:
    thread = threading.Thread(target=target, args=args, daemon=True)
    thread.start()
    return thread


def _kill_process_tree(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        taskkill = os.path.expandvars(r"%SystemRoot%\System32\taskkill.exe")
        with suppress(OSError):
            subprocess.run([taskkill, "/T", "/F", "/PID", str(process.pid)], capture_output=True)
        process.kill()  # in case taskkill is missing or forbidden
    else:
        with suppress(OSError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)  # lets git remove its lock files
            process.wait(1)
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
