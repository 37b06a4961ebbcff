import re

from runner import ROOT

LAYERS = [["base"], ["numerics"], ["model"], ["data"], ["loader"], ["linalg"], ["problem"], ["solve", "theory"],
          ["deletion"], ["measures"], ["tune", "search", "infer", "active"], ["spec", "output"], ["steps"],
          ["pipeline"],
          ["cli", "python"]]
LEVEL = {folder: level for level, folders in enumerate(LAYERS) for folder in folders}


def included_folders(path):
    return set(re.findall(r"#include <ermine/(\w+)/", path.read_text()))


def test_a_folder_includes_only_from_those_above_it():
    for path in (ROOT / "framework").rglob("*.?pp"):
        own = next(folder for folder in path.relative_to(ROOT / "framework").parts if folder != "ermine")
        assert all(other == own or LEVEL[other] < LEVEL[own] for other in included_folders(path)), path


def test_plugins_use_only_the_core():
    program = ROOT / "plugins/template/example.cpp"  # it calls the library, and is no plugin
    for path in set((ROOT / "plugins").rglob("*.cpp")) - {program}:
        assert all(LEVEL[folder] <= LEVEL["data"] for folder in included_folders(path)), path


def test_an_include_path_names_a_file_of_the_source_tree():
    for path in (path for folder in ("framework", "plugins", "tests") for path in (ROOT / folder).rglob("*.?pp")):
        for name in re.findall(r"#include <(ermine/[^>]+)>", path.read_text()):
            assert (ROOT / "framework" / name).is_file(), f"{path}: {name}"
