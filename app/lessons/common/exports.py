"""Export a page's result as CSV text, and its computation as a standalone Python script."""

import ast
import importlib
import inspect
import pprint
import textwrap
from collections.abc import Mapping
from types import ModuleType

from app.state import PageState, ReferenceScript

from .reference import least_squares


def export_csv(state: PageState) -> str:
    """Return the lesson's table for the current parameters of `state`, as CSV text."""
    lesson = state.parameters.lesson
    assert lesson.make_table
    return lesson.make_table(lesson.compute_result(state.parameters)).to_csv(index=False)


def export_script(state: PageState) -> str:
    """Return the source of a standalone script that prints the CSV of `export_csv(state)`."""
    parameters, reference_script = state.parameters, state.parameters.lesson.reference_script
    assert reference_script
    settings = {name: parameters.get_effective_value(name) for name in parameters.values}
    return _bundle_script(
        reference_script,
        parameters.lesson.name,
        settings | dict(reference_script.make_extra_settings(parameters)),
    )


SCRIPT_TEMPLATE = '''"""Overfit Lab: {name}. Prints the page's CSV, and needs only {dependencies}.

It is slower than the page. Any row that is marked as not reliable is beyond the computer's
precision, and will differ.
{credit}"""

{imports}

SETTINGS = {settings}


{code}


print_csv({entry_point}(SimpleNamespace(**SETTINGS)))
'''


def _collect_sources(module: ModuleType, imports: set[str], sources: dict[ModuleType, str]) -> None:
    """Add `module` to `sources`, after the project modules that it imports, recursively.

    Each value of `sources` is a module's text after its last top-level import. The import
    statements of the standard library and of third-party packages are added to `imports`.
    """
    source, body_start_line = inspect.getsource(module), 0
    for node in ast.parse(source).body:
        if isinstance(node, ast.ImportFrom) and (
            node.level or str(node.module).startswith(("app.", "core."))
        ):
            module_name = "." * node.level + (node.module or "")
            _collect_sources(
                importlib.import_module(module_name, module.__package__), imports, sources
            )
        elif isinstance(node, ast.Import | ast.ImportFrom):
            imports.add(ast.unparse(node))
        else:
            continue
        body_start_line = node.end_lineno or body_start_line
    sources[module] = "\n".join(source.splitlines()[body_start_line:]).strip()


def _bundle_script(
    reference_script: ReferenceScript, lesson_name: str, settings: Mapping[str, object]
) -> str:
    """Concatenate the module that defines `compute_rows` and its project imports into one script.

    The modules share one namespace there, so their top-level names must be distinct from each
    other and from `SETTINGS`. `least_squares` is always included, because it defines `print_csv`.
    `settings["credit"]`, if present, goes in the script's docstring and not in `SETTINGS`.
    """
    imports, sources = {"from types import SimpleNamespace"}, dict[ModuleType, str]()
    reference_module = importlib.import_module(reference_script.compute_rows.__module__)
    for module in (least_squares, reference_module):
        _collect_sources(module, imports, sources)
    values = dict(settings)
    credit = textwrap.fill(
        str(values.pop("credit", "")), 100, break_long_words=False, break_on_hyphens=False
    )
    uses_sklearn = any("sklearn" in statement for statement in imports)
    return SCRIPT_TEMPLATE.format(
        credit=f"\nThe data below comes from this source.\n{credit}\n" if credit else "",
        name=lesson_name,
        dependencies="NumPy and scikit-learn" if uses_sklearn else "NumPy",
        imports="\n".join(sorted(imports)),
        settings=pprint.pformat(values, width=88, compact=True, sort_dicts=False),
        code="\n\n\n".join(sources.values()),
        entry_point=reference_script.compute_rows.__name__,
    )
