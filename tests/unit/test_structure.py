"""Imports run one way, and each package keeps to its job."""

import ast
import re
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest

from app.classroom.catalog import COURSE
from tests.support.server import ROOT

# A layer imports only itself and the layers before it.
LAYERS = [
    "core",
    "app.formatting",
    "app.charts",
    "app.state",
    "app.lessons",
    "app.classroom",
    "app.ui",
    "app.server",
]
PAGE_SCRIPTS = sorted([*ROOT.glob("pages/*.py"), ROOT / "streamlit_app.py"])


def iter_imports(path):
    """Yield the absolute dotted name of everything that the file at `path` imports."""
    parts = path.relative_to(ROOT).parts
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            prefix = [*(parts[: -node.level] if node.level else []), node.module]
            yield from (".".join([*filter(None, prefix), alias.name]) for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def get_component(dotted_name):
    """Return the innermost package of `dotted_name`, or its module if that is beside packages."""
    path = ROOT
    for part in dotted_name.split("."):
        if not (path / part).is_dir():
            is_beside_packages = any(path.glob("*/__init__.py")) and path.name != "common"
            if is_beside_packages and (path / f"{part}.py").exists():
                path /= part
            break
        path /= part
    return ".".join(path.relative_to(ROOT).parts)


@pytest.fixture(scope="module")
def dependencies():
    """Map each component of `app` and `core` to the other components that it imports."""
    graph = defaultdict(set)
    for path in [*ROOT.glob("app/**/*.py"), *ROOT.glob("core/**/*.py")]:
        source = get_component(".".join(path.relative_to(ROOT).with_suffix("").parts))
        names = (name for name in iter_imports(path) if re.match(r"(app|core)\b", name))
        graph[source] |= set(map(get_component, names)) - {source}
    return graph


def get_layer_index(component):
    return next(index for index, layer in enumerate(LAYERS) if component.startswith(layer))


def test_layers_import_downwards(dependencies):
    upward_imports = [
        (source, target)
        for source, targets in dependencies.items()
        for target in targets
        if get_layer_index(target) > get_layer_index(source)
    ]
    assert upward_imports == []


def test_no_two_packages_import_each_other(dependencies):
    order = list(TopologicalSorter(dependencies).static_order())  # A cycle raises CycleError.
    assert order.index("app.ui.room") < order.index("app.ui.page")


def test_no_lesson_imports_a_sibling(dependencies):
    sibling_imports = [
        (source, target)
        for source, targets in dependencies.items()
        for target in targets
        if source.startswith("app.lessons") and re.match(r"app\.lessons\.(?!common)", target)
    ]
    assert sibling_imports == []


@pytest.mark.parametrize(
    ("pattern", "forbidden"),
    [
        ("core/**/*.py", "app|pages|streamlit|altair"),
        ("app/**/*.py", "pages|tests"),
        ("app/charts/*.py", "streamlit"),
        ("app/state/*.py", "streamlit"),
        ("app/lessons/**/*.py", "streamlit"),
        ("app/classroom/**/*.py", "streamlit"),
        ("app/ui/**/*.py", "sqlalchemy"),
        ("pages/*.py", "numpy|altair"),
        ("app/lessons/*/*reference.py", r"core(?!\.solvers\.network)"),
        ("app/lessons/common/reference/*.py", "core"),
        ("core/solvers/network.py", "core"),
        ("app/lessons/*/*analysis.py", r"app\..*captions"),
    ],
)
def test_forbidden_imports(pattern, forbidden):
    paths = list(ROOT.glob(pattern))
    assert paths
    assert [
        name for path in paths for name in iter_imports(path) if re.match(forbidden, name)
    ] == []


def test_pages_directory_has_only_page_scripts():
    entries = {path.name for path in (ROOT / "pages").iterdir()} - {"__pycache__"}
    assert entries == {"join.py", *(f"{lesson.path}.py" for lesson in COURSE.pages)}


def test_private_streamlit_and_its_server_are_imported_in_two_files():
    importers = [
        path.name
        for path in [*ROOT.glob("app/**/*.py"), *PAGE_SCRIPTS]
        if any(re.match(r"streamlit\.(?!typing)|starlette", name) for name in iter_imports(path))
    ]
    assert sorted(importers) == ["compression.py", "internals.py"]


@pytest.mark.parametrize("path", PAGE_SCRIPTS, ids=lambda path: path.name)
def test_a_page_imports_the_ui_package_first(path):
    first = next(name for name in iter_imports(path) if re.match(r"(app|core)\b", name))
    assert first.startswith("app.ui.")


def test_shared_code_names_no_lesson():
    paths = [
        path
        for directory in ("state", "charts", "frontend", "ui")
        for path in (ROOT / "app" / directory).rglob("*.*[ys]")
        if path.parent.name != "forms" and path.name != "home.py"
    ]
    source = "".join(path.read_text("utf-8") for path in paths)
    assert [lesson.path for lesson in COURSE.lessons if lesson.path in source] == []


IMPORT_PROBE = """
import gc, importlib, os, pkgutil, sys, threading
import altair, pyarrow, scipy.linalg, threadpoolctl
from starlette.formparsers import MultiPartParser

def import_package(name):
    package = importlib.import_module(name)
    for module in pkgutil.walk_packages(package.__path__, name + "."):
        importlib.import_module(module.name)

def get_process_state():
    return (
        gc.get_threshold(),
        gc.get_freeze_count(),
        threading.active_count(),
        pyarrow.default_memory_pool().backend_name,
        [library["num_threads"] for library in threadpoolctl.threadpool_info()][:2],
        altair.utils.schemapi.DEBUG_MODE,
        MultiPartParser.spool_max_size,
        os.environ.get("VECLIB_MAXIMUM_THREADS"),
    )

expected = get_process_state()
for name in ("core", "app.lessons", "app.classroom"):
    import_package(name)
assert "streamlit" not in sys.modules
import_package("app")
assert get_process_state() == expected, (get_process_state(), expected)
"""


@pytest.mark.slow
def test_importing_tunes_nothing_and_starts_nothing():
    process = subprocess.run(
        [sys.executable, "-c", IMPORT_PROBE], cwd=ROOT, capture_output=True, text=True
    )
    assert process.returncode == 0, process.stderr
