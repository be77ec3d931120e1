"""The downloadable scripts reproduce the exported CSV."""

import ast
import io
from contextlib import redirect_stdout

import pytest

from app.lessons.common import exports
from app.lessons.your_data.source import get_sample_sources
from app.state import PageState
from core.edits import EditList
from core.parameter_types import Choice, ListOf, LogRange, Range
from core.plane_edits import PlaneEditList
from core.work.process import limit_blas_threads
from tests.support.csv_oracle import assert_matches_export
from tests.support.lesson_states import (
    get_free_parameters,
    list_boundary_values,
    list_tab_variants,
    make_small_parameters,
)
from tests.support.lesson_variants import ALL_LESSONS, get_lesson_key

TINY_SIZES = {"n_train": 10, "max_width": 21, "trials": 1, "n_test": 100, "width": 8, "degree": 3}


def make_tiny_parameters(lesson, **changes):
    return make_small_parameters(lesson, TINY_SIZES).replace(**changes)


INITIAL_PARAMETERS = [
    *(
        parameters
        for lesson in ALL_LESSONS
        if lesson.reference_script
        for parameters in list_tab_variants(make_tiny_parameters(lesson))
    ),
    make_tiny_parameters(get_sample_sources()[1].lesson, columns=("weight",)),
    make_tiny_parameters(get_sample_sources()[1].lesson, columns=("year",), latest=True),
    make_tiny_parameters(get_sample_sources()[1].lesson, columns=("year", "origin")),
    *(
        make_tiny_parameters(lesson, weak=True)
        for lesson in ALL_LESSONS
        if "weak" in lesson.parameters
    ),
]


def list_alternative_values(kind, value):
    match kind:
        case Range():
            return [kind.snap_value(min(value + max(kind.step, abs(value) / 2), kind.high))]
        case LogRange():
            return [min(30 * value or 1e-3, 10.0**kind.high)]
        case Choice():
            return [name for name in kind.labels if name != value][:3]
        case EditList() | PlaneEditList():
            return list_boundary_values(kind)[1:]
        case ListOf():
            return [
                (*value[1:], other) for other in list_alternative_values(kind.item_type, value[0])
            ]
    return [not value]


_outputs = {}


def run_script(source):
    """Return the script's output, cached by its code and the `SETTINGS` that the code accesses."""
    module = ast.parse(source)
    (assignment,) = (
        node
        for node in module.body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets) == "SETTINGS"
    )
    module.body.remove(assignment)
    attributes = {node.attr for node in ast.walk(module) if isinstance(node, ast.Attribute)}
    items = zip(assignment.value.keys, assignment.value.values, strict=True)
    accessed = [(name.value, ast.dump(value)) for name, value in items if name.value in attributes]
    key = ast.dump(module), *accessed
    if key not in _outputs:
        # On matrices this small, additional BLAS threads only spin.
        with limit_blas_threads(), redirect_stdout(io.StringIO()) as printed:
            exec(source, {})
        _outputs[key] = printed.getvalue()
    return _outputs[key]


@pytest.mark.slow
@pytest.mark.parametrize(
    "base", INITIAL_PARAMETERS, ids=lambda base: f"{base.lesson.key}-{base.values.get('fix', '')}"
)
def test_script_matches_the_csv_for_every_parameter(base):
    changes = [
        {name: value}
        for name in get_free_parameters(base.lesson).keys()
        - {
            *base.lesson.find_parameter_names(is_tab=True),
            *base.lesson.find_parameter_names(scope="data"),
        }
        for value in list_alternative_values(*base.get_type_and_value(name))
    ]
    for change in [{}, *changes]:
        parameters = base.replace(**change)
        assert_matches_export(run_script(exports.export_script(PageState(parameters))), parameters)


@pytest.mark.parametrize(
    "lesson", [lesson for lesson in ALL_LESSONS if lesson.reference_script], ids=get_lesson_key
)
def test_code_excerpt_is_short_and_part_of_the_script(lesson):
    excerpt = lesson.reference_script.excerpt_source.strip()
    script = exports.export_script(PageState(make_small_parameters(lesson)))
    assert 8 <= len(excerpt.splitlines()) <= 25
    assert all(function in script for function in excerpt.split("\n\n\n"))
