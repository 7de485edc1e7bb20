"""Stand in for a process that a parent forks: `launcher.py SOCKET PROGRAM ARGUMENT...`.

If this process is ended, by any signal, the parent kills the forked one. Only modules that are
written in C are imported, since the others would double the time that this takes.
"""

import _signal
import _socket
import marshal
import posix
import sys

connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
connection.connect(sys.argv[1])
request = marshal.dumps((sys.argv[2:], posix.getcwd(), posix.environ))
streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
connection.sendmsg([request], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
posix.closerange(0, 3)
status = int(connection.recv(16))
if status < 0:
    if -status != _signal.SIGKILL:
        _signal.signal(-status, _signal.SIG_DFL)
    posix.kill(posix.getpid(), -status)
posix._exit(status)
