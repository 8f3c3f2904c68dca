"""Bundled plugins have no privileges. `make lint` checks the layers inside the core."""

from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parents[2]
PLUGINS = sorted(path.parent.name for path in ROOT.glob("plugins/*/__init__.py"))


@pytest.fixture(scope="module")
def imports():
    """Each importer and what it imports, inside functions too."""
    graph = grimp.build_graph("evapp", *PLUGINS, include_external_packages=True, cache_dir=None)
    return [
        (module, imported)
        for module in graph.modules
        for imported in graph.find_modules_directly_imported_by(module)
    ]


def within(module, *packages):
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


@pytest.mark.parametrize("plugin", PLUGINS)
def test_a_plugin_imports_only_the_api_and_itself(imports, plugin):
    used = {imported for module, imported in imports if within(module, plugin)}
    ours = {module for module in used if within(module, "evapp", *PLUGINS)}
    assert "evapp.api" in ours
    assert not {module for module in ours if not within(module, "evapp.api", plugin)}


def test_the_core_imports_no_plugin(imports):
    used = {imported for module, imported in imports if within(module, "evapp")}
    assert not {module for module in used if within(module, *PLUGINS)}


def test_only_the_store_imports_sqlite(imports):
    users = {module for module, imported in imports if imported in ("sqlite3", "sqlite_utils")}
    assert "evapp.store.database" in users
    assert not {module for module in users if not within(module, "evapp.store")}
