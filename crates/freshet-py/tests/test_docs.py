import re

from conftest import ROOT


def test_the_manuals_examples_run(tmp_path, monkeypatch, capsys):
    (tmp_path / "datasets").symlink_to(ROOT / "datasets")
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
    exec("\n".join(examples), {})
    assert capsys.readouterr().out.endswith("5000\n")
