"""The states that the app offers are within the CPU limit."""

import numpy as np
import pytest

from app.classroom.homework.definition import TEACH
from app.state.cpu_limit import clamp_to_cpu_limit, exceeds_cpu_limit
from core.parameter_types import Range
from tests.support.lesson_states import list_tab_variants
from tests.support.lesson_variants import ALL_LESSONS, get_lesson_key


@pytest.mark.parametrize("lesson", [*ALL_LESSONS, TEACH], ids=get_lesson_key)
def test_main_slider_positions_are_within_the_limit(lesson):
    for base in list_tab_variants(lesson.make_parameters()):
        for name in [
            *lesson.make_parameters().main_controls,
            *(name for name, item in lesson.parameters.items() if item.figure_id),
        ]:
            if isinstance(kind := base.get_type_and_value(name)[0], Range):
                values = map(
                    kind.validate,
                    np.arange(kind.low, kind.high + kind.step / 2, kind.step).round(9),
                )
                assert [v for v in values if exceeds_cpu_limit(base.replace(**{name: v}))] == []


@pytest.mark.parametrize(
    "lesson",
    [lesson for lesson in [*ALL_LESSONS, TEACH] if "max_width" in lesson.parameters],
    ids=get_lesson_key,
)
def test_widened_chart_can_be_clamped_to_the_limit(lesson):
    for count in range(335, 501, 5):
        assert not exceeds_cpu_limit(
            clamp_to_cpu_limit(lesson.make_parameters(n_train=count, max_width=2 * count))
        )
