"""What the disk under a folder cannot do."""

import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

LONGEST_PATH = 259  # on Windows, unless long paths are enabled
_MOUNTS = Path("/proc/self/mounts")
_MOUNT_COMMAND = ("/sbin/mount",)
_WINDOWS_MOUNTS = ("9p", "drvfs", "virtiofs")
_NETWORK_MOUNTS = (
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "webdav", "afs", "sshfs", "rclone"),
    *("lustre", "gpfs", "beegfs", "ceph", "glusterfs", "gfs2", "ocfs2", "vboxsf", "vmhgfs-fuse"),
    *_WINDOWS_MOUNTS,
)


def is_windows_mount(path: Path) -> bool:
    """Tell whether the path is on a Windows drive under WSL, which hides Windows' changes."""
    return _file_system(path) in _WINDOWS_MOUNTS


def is_on_network(path: Path) -> bool:
    """Tell whether another system serves the path, so that its users may share no memory."""
    real = Path(os.path.realpath(path))  # on Windows, this turns a mapped drive into its share
    is_share = real.drive.startswith("\\\\") and not real.drive.endswith(":")
    return is_share or _file_system(real).removeprefix("fuse.") in _NETWORK_MOUNTS


def _file_system(path: Path) -> str:
    try:
        kinds = _macos_mounts() if sys.platform == "darwin" else _linux_mounts()
    except OSError:
        return ""
    return next((kinds[str(top)] for top in (path, *path.parents) if str(top) in kinds), "")


def _linux_mounts() -> dict[str, str]:
    rows = (line.split(" ") for line in os.fsdecode(_MOUNTS.read_bytes()).split("\n") if line)
    return {re.sub(r"\\(\d{3})", lambda code: chr(int(code[1], 8)), r[1]): r[2] for r in rows}


@cache
def _macos_mounts() -> dict[str, str]:
    listed = subprocess.run(_MOUNT_COMMAND, stdin=subprocess.DEVNULL, capture_output=True).stdout
    return dict(re.findall(r" on (/.*) \((\w+)[^()]*\)$", os.fsdecode(listed), re.MULTILINE))


def too_long(folder: Path) -> list[str]:
    """Return the files under the folder whose paths are too long for this system to open."""
    if not _limits_paths():
        return []
    plain = os.path.abspath(folder)
    unlimited = "\\\\?\\" + re.sub(r"^\\\\", r"UNC\\", plain)
    found = []
    for parent, children, names in os.walk(unlimited):
        children[:] = [child for child in children if child != ".git"]
        paths = (os.path.join(plain + parent.removeprefix(unlimited), name) for name in names)
        found += [path for path in paths if len(path) > LONGEST_PATH]
    return found


def _limits_paths() -> bool:
    if sys.platform == "win32":
        import winreg

        key = r"SYSTEM\CurrentControlSet\Control\FileSystem"
        try:
            with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, key) as settings:
                return not winreg.QueryValueEx(settings, "LongPathsEnabled")[0]
        except OSError:
            return True
    return False
