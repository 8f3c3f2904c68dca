import importlib
import shutil
import sys
import textwrap

import pytest

from evapp import registry

HEADER = "import numpy as np\nfrom evapp.api import *\n"


@pytest.fixture
def site(tmp_path_factory, monkeypatch):
    """A folder on the import path, where the real loader finds what a test installs."""
    folder = tmp_path_factory.mktemp("site")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder))
    registry.installed.cache_clear()
    yield folder
    registry.installed.cache_clear()
    for path in folder.iterdir():
        for module in [name for name in sys.modules if name.split(".")[0] == path.stem]:
            del sys.modules[module]


@pytest.fixture
def install(site):
    """Installs source code as the plugin `outsider`. Returns a function that uninstalls it."""

    def refresh():
        importlib.invalidate_caches()
        registry.installed.cache_clear()

    def installer(source):
        about = site / "outsider-1.dist-info"
        about.mkdir()
        (about / "METADATA").write_text("Metadata-Version: 2.1\nName: outsider\nVersion: 1\n")
        (about / "entry_points.txt").write_text("[evapp]\noutsider = outsider\n")
        (site / "outsider.py").write_text(HEADER + textwrap.dedent(source), "utf-8")
        refresh()
        return lambda: (shutil.rmtree(about), refresh())

    return installer
