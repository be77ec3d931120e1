"""The manual's examples run, and its tables match the code. Run as a module, it rewrites those."""

import doctest
import inspect
import re
import shutil
import subprocess
import sys
from urllib.parse import parse_qsl

import numpy as np
import pytest

import core
from app.classroom.catalog import COURSE
from app.classroom.homework.definition import TEACH, TEACH_CHOOSING
from app.lessons.double_descent.one_input import ONE_INPUT
from app.lessons.double_descent.other_axes import OTHER_AXES
from app.lessons.three_fixes.definition import FIX_POLYNOMIAL
from core.edits import MAX_EDIT_COUNT, EditList
from core.fields import get_declared_settings
from core.parameter_types import Choice, DiscreteRange, ListOf, LogRange, Range
from core.plane_edits import PlaneEditList
from tests.support.app_driver import AppDriver
from tests.support.server import ROOT

DOCS = ROOT / "docs"
PAGES = {path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *DOCS.glob("*.md")]}
MARKER = "<!-- settings -->\n"


def describe_values(parameter_type):
    match parameter_type:
        case DiscreteRange(stops=stops):
            return ", ".join(map(parameter_type.serialise, stops))
        case Range(low=low, high=high, step=step):
            return f"{low:g} to {high:,g}" + ("" if step == 1 else f", step {step}")
        case LogRange(low=low, high=high, allows_zero=allows_zero):
            return ("0, or " if allows_zero else "") + f"1e{low} to 1e{high}"
        case Choice(labels=labels):
            return ", ".join(f"`{name}`" for name in labels)
        case EditList() | PlaneEditList():
            return f"up to {MAX_EDIT_COUNT}"
        case ListOf(item_type=item_type, min_length=min_length, max_length=max_length):
            return f"{min_length} to {max_length} of: {describe_values(item_type)}"
    return "0 or 1"


def format_table(title, settings):
    rows = "".join(
        f"| `{setting.name}` | {setting.label} | `{setting.kind.serialise(setting.default) or ' '}`"
        f" | {describe_values(setting.kind)} |\n"
        for setting in settings
    )
    return f"\n### {title}\n\n| Name | Label | Default | Values |\n|---|---|---|---|\n{rows}"


def format_settings_tables():
    lessons = sorted(
        [*COURSE.lessons, ONE_INPUT, OTHER_AXES, FIX_POLYNOMIAL, TEACH, TEACH_CHOOSING],
        key=lambda lesson: lesson.path,
    )
    text = "".join(
        format_table(settings_class.__name__, get_declared_settings(settings_class).values())
        for settings_class in dict.fromkeys(lesson.settings_class for lesson in lessons)
    )
    for lesson in lessons:
        declared = {
            name: (setting.default, setting.kind)
            for name, setting in get_declared_settings(lesson.settings_class).items()
        }
        overrides = [
            parameter
            for name, parameter in lesson.parameters.items()
            if (parameter.default, parameter.kind) != declared.get(name)
        ]
        title = f"`/{lesson.path}`: {lesson.settings_class.__name__}, with these"
        text += format_table(title, overrides)
    return text


def test_the_tables_of_settings_match_the_code():
    assert PAGES["links.md"].partition(MARKER)[2] == format_settings_tables()


def test_the_python_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    failure_count, example_count = doctest.testfile(
        str(DOCS / "python.md"), module_relative=False, encoding="utf-8"
    )
    assert example_count and not failure_count


def test_every_public_name_is_documented():
    assert [name for name in core.__all__ if name not in PAGES["python.md"]] == []


def test_every_public_call_documents_its_parameters():
    undocumented = [
        (name, parameter)
        for name in core.__all__
        for parameter in inspect.signature(getattr(core, name)).parameters
        if not re.search(
            rf"^[\w, ]*\b{parameter}\b[\w, ]* :", inspect.getdoc(getattr(core, name)), re.M
        )
    ]
    assert undocumented == []


@pytest.mark.parametrize("link", re.findall(r"`/(\w+\?[^`]+)`", "".join(PAGES.values())))
@pytest.mark.slow
def test_example_links_open_without_a_notice(link):
    path, _, query = link.partition("?")
    assert AppDriver(path, **dict(parse_qsl(query))).notices == ""


def test_files_that_the_manual_points_at_exist():
    for name, text in PAGES.items():
        directory = ROOT if name == "README.md" else DOCS
        linked = [directory / target for target in re.findall(r"\]\(([^)#]+)", text)]
        mentioned = [
            ROOT / path for path in re.findall(r"`((?:app|core|pages|tests)/[\w/.]*)`", text)
        ]
        assert [
            p for p in linked + mentioned if not p.exists() and "neighbours" not in str(p)
        ] == []


@pytest.mark.slow
def test_the_guides_lesson_works_at_two_noise_levels(tmp_path):
    for directory in ("app", "core", "pages", "tests"):
        shutil.copytree(ROOT / directory, tmp_path / directory)
    shutil.copy(ROOT / "streamlit_app.py", tmp_path)
    for name, code in re.findall(
        r"```python\n# (\S+)\n(.*?)```", PAGES["adding-a-lesson.md"], re.DOTALL
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(code, "utf-8")
    catalog = tmp_path / "app/classroom/catalog.py"
    entry = "from app.lessons.neighbours.definition import NEIGHBOURS\nCOURSE = "
    catalog.write_text(
        catalog.read_text()
        .replace("COURSE = ", entry)
        .replace("YOUR_DATA,", "YOUR_DATA, NEIGHBOURS,")
    )
    program = (
        "from tests.support.app_driver import AppDriver\n"
        "for noise in (0, 1):\n"
        "    page = AppDriver('neighbours', noise=noise, k=3, trials=1).click('Pin')\n"
        "    print(page.metrics['Test error'], page.csv.test_mse[2])\n"
        "assert b'<svg' in page.click('What').downloads['SVG']()"
    )
    lines = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    for noise, line in enumerate(lines.splitlines()):
        rng = np.random.default_rng(100)
        x, x_test = rng.random(40), rng.random(500)
        y, y_test = (np.sin(6 * a) + noise * rng.standard_normal(len(a)) for a in (x, x_test))
        predictions = [
            np.mean([b for _, b in sorted(zip(abs(x - a), y, strict=True))[:3]]) for a in x_test
        ]
        expected = np.mean((predictions - y_test) ** 2)
        assert list(map(float, line.split())) == pytest.approx([expected] * 2, rel=5e-3)
    assert noise == 1


if __name__ == "__main__":
    prose = PAGES["links.md"].partition(MARKER)[0]
    (DOCS / "links.md").write_text(prose + MARKER + format_settings_tables(), "utf-8")
