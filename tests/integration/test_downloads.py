"""Downloaded scripts, images and share links."""

import ast
import operator
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from app.state import PageState
from tests.support.app_driver import AppDriver
from tests.support.csv_oracle import assert_matches_export
from tests.support.lesson_states import make_small_parameters
from tests.support.lesson_variants import ALL_LESSONS, get_lesson_key

SIZES_ABOVE_DEFAULTS = {"n_train": 105, "max_width": 410, "n_test": 2001, "inputs": 6, "trials": 1}


@pytest.mark.slow
def test_script_imports_only_numpy_and_reports_progress(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # Additional threads only spin.
    page = AppDriver("double_descent", **SIZES_ABOVE_DEFAULTS)
    script = page.downloads["Python script"]()
    imports = [n for n in ast.walk(ast.parse(script)) if isinstance(n, ast.Import | ast.ImportFrom)]
    packages = {ast.unparse(node).split()[1].split(".")[0] for node in imports}
    assert packages - sys.stdlib_module_names == {"numpy"}
    run = subprocess.run([sys.executable, "-I", "-"], input=script, text=True, capture_output=True)
    assert run.stderr == "Repetition 1 of 1\n"
    assert_matches_export(run.stdout, page.parameters)


def test_code_expander_shows_the_excerpt():
    page = AppDriver("polynomial_overfitting")
    page.app.session_state["code"] = True
    assert (
        page.run().app.code[0].value
        == page.parameters.lesson.reference_script.excerpt_source.strip()
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("double_descent", "The peak is a test error of 25.7"),
        ("polynomial_overfitting", "Degree 9 has training error"),
    ],
)
def test_image_includes_summary_and_parameters(path, expected):
    files = AppDriver(path, noise=0.15, pin="noise:0.3").downloads
    text = " ".join(ElementTree.fromstring(files["Figure (SVG)"]()).itertext())
    assert expected in text
    assert "Label noise: 0.15 ·" in text
    assert "Label noise: 0.3 → 0.15" in text
    assert files["Figure (PNG)"]().startswith(b"\x89PNG")


@pytest.mark.slow
@pytest.mark.parametrize("lesson", ALL_LESSONS, ids=get_lesson_key)
def test_svg_has_a_valid_height_and_finite_coordinates(lesson, monkeypatch):
    # Each child process would start the converter's engine again. The other image tests use one.
    monkeypatch.setattr("app.ui.exports.image.call_in_child", operator.call)
    page = AppDriver(lesson.path, **PageState(make_small_parameters(lesson)).to_query())
    for label in page.downloads.keys() & {"Figure (SVG)", "SVG"}:
        svg = page.downloads[label]().decode()
        assert 200 < float(ElementTree.fromstring(svg).get("height")) < 2000
        assert "Infinity" not in svg and "NaN" not in svg


@pytest.mark.slow
def test_bare_image_omits_title_and_parameters():
    page = AppDriver("three_fixes", fix="stop", trials=2).set_widget(
        "Pictures without title and settings", True
    )
    text = " ".join(ElementTree.fromstring(page.downloads["Figure (SVG)"]()).itertext())
    assert "10⁶" in text and "Seed" not in text and "Error against" not in text


@pytest.mark.slow
def test_image_lists_only_parameters_of_its_figure():
    page = AppDriver("singular_values", trials=2, nudge=0.3, width=40)
    nudge, main = (
        " ".join(ElementTree.fromstring(page.downloads_by_filename[name]()).itertext())
        for name in ("singular_values_nudge.svg", "singular_values.svg")
    )
    assert "Nudge one label: 0.3" in nudge and "Training examples" not in nudge
    assert "Training examples: 100" in main and not re.search("Nudge|Chosen width", main)


@pytest.mark.parametrize(
    ("path", "query", "expected"),
    [
        (
            "your_data",
            {"table": "concrete", "trials": 1},
            ["Copyright Prof. I-Cheng Yeh", "Modeling of strength"],
        ),
        ("your_data", {"table": "auto", "trials": 1}, ["Quinlan"]),
        ("choosing_a_model", {"data": "cars"}, ["Quinlan"]),
        ("choosing_a_model", {"data": "concrete"}, ["Copyright Prof. I-Cheng Yeh"]),
        ("neural_network", {"trials": 1, "n_train": 250}, ["Alpaydin"]),
    ],
)
def test_page_and_script_credit_the_dataset(path, query, expected):
    page = AppDriver(path, **query)
    heading = " ".join(page.downloads["Python script"]().split('"""')[1].split())
    for text in [*expected, "creativecommons.org/licenses/by/4.0", "archive.ics.uci.edu/dataset/"]:
        assert text in heading and text in page.text


def test_url_too_long_for_a_qr_code_gives_a_notice(monkeypatch):
    monkeypatch.setenv("OVERFIT_LAB_URL", "https://example.org/" + "a" * 3000)
    assert "too long for a QR code" in AppDriver("polynomial_overfitting").click("Share").text
