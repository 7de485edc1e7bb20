import subprocess
from textwrap import dedent

import pytest

from daimon_ls import settings
from daimon_ls.code.catalog.buffers import Sources
from daimon_ls.code.documents.library import Library


class Checkout:
    """A scratch git repository with documents."""

    def __init__(self, base):
        self.root = (base / "project").resolve()
        self.root.mkdir()
        self.cache = base / "cache"
        self.sources = Sources(self.root)
        self.opened = []
        self.git("init", "--quiet")

    def git(self, *args):
        identity = "-c", "user.name=Ada", "-c", "user.email=ada@example.com"
        subprocess.run(["git", *identity, *args], cwd=self.root, check=True, capture_output=True)

    def write(self, files):
        for path, content in files.items():
            file = self.root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(dedent(content).encode() if isinstance(content, str) else content)

    def library(self, **variables):
        """Opens the library as a new command would."""
        loaded = settings.load({"DAIMON_LS_CACHE_DIR": str(self.cache), **variables})
        self.opened.append(Library(self.root, loaded, self.sources))
        return self.opened[-1]

    def read(self, files, **variables):
        self.write(files)
        return self.library(**variables).documents()

    def paths(self, files=None, **variables):
        return [document.path for document in self.read(files or {}, **variables)]

    def one(self, text, path="docs/adr/0007-queue.md"):
        (document,) = self.read({path: text})
        return document


@pytest.fixture
def checkout(tmp_path):
    made = Checkout(tmp_path)
    yield made
    for library in made.opened:
        library.close()
