import re
import subprocess
import sys
from pathlib import Path

import pytest

from abf_core import LAWS
from components.lessons.checking import check_folder
from components.tasks import TASKS

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in (*ROOT.glob("*.md"), *sorted((ROOT / "docs").glob("*.md")))}


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[name].read_text("utf-8"), re.DOTALL)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in PAGES if blocks(name, "python")])
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(blocks(name, "python")), names)
    assert {"abf", "app"} & set(names)


def test_the_example_lesson_is_true(tmp_path):
    (tmp_path / "example.md").write_text(blocks("teaching.md", "markdown")[0], "utf-8")
    assert check_folder(tmp_path) == []


def test_every_link_parameter_is_documented():
    text = PAGES["page.md"].read_text("utf-8")
    assert [name for task in TASKS.values() for name in task.spec.defaults() if f"`{name}`" not in text] == []


@pytest.mark.parametrize("name", PAGES)
def test_links_between_pages_lead_somewhere(name):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", PAGES[name].read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\(([\w./-]+)[#)]", prose)
    assert [target for target in targets if not (PAGES[name].parent / target).exists()] == []


def test_importing_the_core_loads_no_web_package():
    code = "import sys, abf_core; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True
    ).stdout.split()
    assert "abf_core.density" in loaded
    assert not {"dash", "flask", "plotly", "werkzeug", "pydantic", "pandas", "numba"} & set(loaded)


def test_every_law_is_documented():
    text = PAGES["models.md"].read_text("utf-8")
    assert [name for name, law in LAWS.items() if f"| `{name}` | `{law.formula}` |" not in text] == []
