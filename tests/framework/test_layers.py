import re

from runner import ROOT

LAYERS = [["base"], ["numerics"], ["model"], ["data"], ["loader"], ["fit", "theory"], ["loo"],
          ["measures", "infer"], ["active"], ["spec", "output"], ["pipeline"], ["cli", "python"]]
LEVEL = {folder: level for level, folders in enumerate(LAYERS) for folder in folders}


def included_folders(path):
    return set(re.findall(r"#include <ermine/(\w+)/", path.read_text()))


def test_a_folder_includes_only_from_those_above_it():
    for path in (ROOT / "framework").rglob("*.?pp"):
        own = path.relative_to(ROOT / "framework").parts[0]
        assert all(other == own or LEVEL[other] < LEVEL[own] for other in included_folders(path)), path


def test_plugins_use_only_the_core():
    program = ROOT / "plugins/template/example.cpp"  # it calls the library, and is no plugin
    for path in set((ROOT / "plugins").rglob("*.cpp")) - {program}:
        assert all(LEVEL[folder] <= LEVEL["data"] for folder in included_folders(path)), path
