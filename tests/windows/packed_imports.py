"""The `sitecustomize` of the Python on Wine: it imports the usual modules out of one file.

Wine takes milliseconds to find and open a module, which is two thirds of a command's time.
Run as a program, this packs the bytecode of daimon-ls and of all that it imports.
"""

import marshal
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader

PACK = f"{sys.prefix}/imports.pack"


class _Loader(SourceFileLoader):
    def get_code(self, name):
        return marshal.loads(_packed[name][2])


class _Finder:
    @staticmethod
    def find_spec(name, *_):
        if name not in _packed:
            return None
        file, folders, _ = _packed[name]
        spec = ModuleSpec(name, _Loader(name, file), origin=file)
        spec.has_location, spec.submodule_search_locations = True, folders
        return spec


def _pack():
    import pkgutil
    from contextlib import suppress
    from importlib import import_module

    for module in pkgutil.walk_packages(import_module("daimon_ls").__path__, "daimon_ls."):
        with suppress(ModuleNotFoundError):  # of the `meaning` extra
            if not module.name.endswith("__main__"):
                import_module(module.name)
    for name in ("pathspec", "rich.progress", "tree_sitter", "watchfiles"):  # lazy
        import_module(name)
    specs = (getattr(module, "__spec__", None) for module in list(sys.modules.values()))
    packed = {
        spec.name: (
            spec.origin,
            spec.submodule_search_locations,
            marshal.dumps(spec.loader.get_code(spec.name)),
        )
        for spec in specs
        if spec and type(spec.loader) is SourceFileLoader
    }
    with open(PACK, "wb") as file:
        marshal.dump(packed, file)


if __name__ == "__main__":
    _pack()
else:
    with open(PACK, "rb") as _file:
        _packed = marshal.loads(_file.read())
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder)
