"""Every lesson, including the variants that share a page."""

from app.classroom.catalog import COURSE
from app.lessons.choosing_a_model.table_variant import get_or_create_table_lesson
from app.lessons.double_descent.one_input import ONE_INPUT
from app.lessons.double_descent.other_axes import OTHER_AXES
from app.lessons.three_fixes.definition import FIX_POLYNOMIAL
from app.lessons.your_data.source import get_sample_sources

_SOURCES = get_sample_sources()
_FIXED_LESSONS = [
    *(lesson for lesson in COURSE.lessons if lesson.path != "your_data"),
    ONE_INPUT,
    OTHER_AXES,
    FIX_POLYNOMIAL,
]
# Every lesson variant. Those that are built from a sample table have one representative each.
ALL_LESSONS = [*_FIXED_LESSONS, _SOURCES[1].lesson, get_or_create_table_lesson(_SOURCES[0])]
LESSON_PATHS = [lesson.path for lesson in COURSE.lessons]


def get_lesson_key(lesson):
    """Return the test ID of `lesson`."""
    return lesson.key


def list_variants(path):
    """Return the lessons that share the page at `path`, with the default one first."""
    lessons = [
        *_FIXED_LESSONS,
        *(source.lesson for source in _SOURCES),
        *map(get_or_create_table_lesson, _SOURCES),
    ]
    return [lesson for lesson in lessons if lesson.path == path]
