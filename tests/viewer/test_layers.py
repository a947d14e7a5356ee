import re

from tests.folders import ROOT

FOLDERS = ["render", "input", "session", "ui", "modes"]


def test_each_folder_imports_only_those_before_it():
    for rank, folder in enumerate(FOLDERS):
        source = "".join(file.read_text("utf-8") for file in (ROOT / "viewer" / folder).glob("*.py"))
        imported = set(re.findall(r"(?:from|import) (?:viewer\.|\.\.)(\w+)", source))
        assert source and imported <= set(FOLDERS[:rank]), folder
