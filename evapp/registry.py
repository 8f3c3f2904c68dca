"""Finds plugins through their entry points, and makes their components on first use."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, reduce
from importlib import import_module, util
from pathlib import Path
from typing import Any, NamedTuple

import pluggy

from evapp.api import API_VERSION, EvappError, Option, PluginError, Spec, UsageError, hooks
from evapp.text.encodings import detect_encoding

HOOKS = {
    "reader": "evapp_readers",
    "writer": "evapp_writers",
    "tokenizer": "evapp_tokenizers",
    "representation": "evapp_representations",
    "ranker": "evapp_rankers",
    "reranker": "evapp_rerankers",
    "classifier": "evapp_classifiers",
    "strategy": "evapp_strategies",
    "command": "evapp_commands",
}
_SECTION = re.compile(r"^\s*\[evapp\](.*?)(?=^\s*\[|\Z)", re.MULTILINE | re.DOTALL)
_ENTRY = re.compile(r"^\s*([^#;=\s][^=\n]*?) *= *([\w.]+(?: *: *[\w.]+)?)", re.MULTILINE)


class EntryPoint(NamedTuple):
    outside: bool
    """Whether it comes from a package other than evapp."""
    name: str
    target: str
    metadata: Any
    """The folder that describes its package."""


class Component(NamedTuple):
    kind: str
    spec: Spec
    plugin: str
    package: Any = None
    """Its package's metadata. None if it is bundled: what those store stays good in any release."""

    @property
    def version(self) -> str:
        """What it learned under another is stale."""
        if self.spec.version or self.package is None:
            return self.spec.version
        from importlib.metadata import PathDistribution

        return PathDistribution(self.package).version

    @property
    def unavailable(self) -> str | None:
        """Why it can't be used here, if it can't."""
        missing = [module for module in self.spec.requires if util.find_spec(module) is None]
        if not missing:
            return None
        hint = self.spec.install_hint or "Install that and try again."
        return f"It needs {' and '.join(missing)}, which this Python doesn't have. {hint}"


class Failure(NamedTuple):
    """A plugin, or a part of one, that was left out."""

    plugin: str
    cause: str

    def __str__(self) -> str:
        return f"Plugin {self.plugin} was left out: {self.cause}"


class Registry:
    """The components of every installed plugin. One that fails doesn't stop the others."""

    def __init__(self) -> None:
        self.failures: list[Failure] = []
        self._components: dict[tuple[str, str], Component] = {}
        manager = pluggy.PluginManager("evapp")
        manager.add_hookspecs(hooks)
        # A fixed order, so that the same plugin wins a clash of names on every machine.
        for point in sorted(_entry_points(), key=lambda point: (point.outside, point.name)):
            try:
                self._load(manager, point)
            except (Exception, SystemExit) as error:
                self.failures.append(Failure(point.name, _describe(error)))

    def _load(self, manager: pluggy.PluginManager, point: EntryPoint) -> None:
        plugin = _resolve(point.target)
        others = manager.get_plugins()
        manager.register(plugin, point.name)
        try:
            manager.check_pending()
        except pluggy.PluginValidationError:
            manager.unregister(plugin)
            raise
        package = point.metadata if point.outside else None
        implemented = {caller.name for caller in manager.get_hookcallers(plugin) or ()}
        for kind, hook in HOOKS.items():
            if hook not in implemented:
                continue
            for specs in manager.subset_hook_caller(hook, others)():
                for spec in specs:
                    self._admit(Component(kind, spec, point.name, package))

    def _admit(self, component: Component) -> None:
        kind, spec = component.kind, component.spec
        if not isinstance(spec, Spec):
            cause = f"{HOOKS[kind]} returned {type(spec).__name__}, not a Spec."
        elif spec.api_version != API_VERSION:
            cause = f"{spec.name} is for plugin API {spec.api_version}, and this is {API_VERSION}."
        elif holder := self._components.get((kind, spec.name)):
            cause = f"the {kind} name {spec.name} is taken by {holder.plugin}."
        else:
            self._components[kind, spec.name] = component
            return
        self.failures.append(Failure(component.plugin, cause))

    def components(self, kind: str | None = None) -> list[Component]:
        kinds = [kind] if kind else HOOKS
        return [c for wanted in kinds for c in self._components.values() if c.kind == wanted]

    def specs(self, kind: str) -> list[Spec]:
        return [component.spec for component in self.components(kind)]

    def has(self, kind: str, name: str) -> bool:
        """Whether it is installed and can be used."""
        return (kind, name) in self._components and not self._components[kind, name].unavailable

    def component(self, kind: str, name: str) -> Component:
        if component := self._components.get((kind, name)):
            return component
        names = ", ".join(sorted(spec.name for spec in self.specs(kind)))
        advice = [f"Choose one of: {names}; or install its plugin.", *map(str, self.failures)]
        raise UsageError(f"There is no {kind} called '{name}'. {' '.join(advice)}")

    def spec(self, kind: str, name: str) -> Spec:
        return self.component(kind, name).spec

    def options(
        self,
        kind: str,
        name: str,
        given: Mapping[str, Any] | None = None,
        base: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        """Every option's value: as a person gave it, else as stored in `base`, else its default."""
        declared = {option.name: option for option in self.spec(kind, name).options}
        values = {key: (base or {}).get(key, option.default) for key, option in declared.items()}
        for key, value in (given or {}).items():
            option = declared.get(key.replace("-", "_"))
            if option is None:
                known = f"Its options are: {', '.join(declared)}." if declared else "It has none."
                raise UsageError(f"The {kind} {name} has no option '{key}'. {known}")
            values[option.name] = _read(option, value) if option.file else option.parse(value)
        return values

    def load(self, kind: str, name: str) -> Any:
        """Import a component's target."""
        component = self.component(kind, name)
        if reason := component.unavailable:
            raise PluginError(f"The {kind} {name} is unavailable. {reason}")
        with self.blame(kind, name):
            return _resolve(component.spec.target)

    def create(self, kind: str, name: str, options: Mapping[str, Any] | None = None) -> Any:
        """Make a component, from options that `options` has checked."""
        target = self.load(kind, name)
        with self.blame(kind, name):
            return target(**self.options(kind, name, base=options))

    @contextmanager
    def blame(self, kind: str, name: str) -> Iterator[None]:
        """Name the plugin when its code raises."""
        try:
            yield
        except (EvappError, MemoryError):
            raise
        except Exception as error:
            plugin = self.component(kind, name).plugin
            message = f"The {kind} {name} (plugin {plugin}) failed: {_describe(error)}"
            raise PluginError(message) from error


@cache
def installed() -> Registry:
    """The plugins of this process, looked up once."""
    return Registry()


def _entry_points() -> Iterator[EntryPoint]:
    """As `importlib.metadata.entry_points(group="evapp")`, which would slow a search by a sixth."""
    seen = set()
    for entry in sys.path:
        for name, folder in _metadata_folders(entry or "."):
            package = re.sub(r"[_.]+", "_", name.rpartition(".")[0].partition("-")[0]).lower()
            if package in seen:
                continue  # the first on the path is the one that is imported
            seen.add(package)
            try:
                listed = (folder / "entry_points.txt").read_text(encoding="utf-8")
            except (OSError, UnicodeError):
                continue
            for section in _SECTION.findall(listed):
                for plugin, target in _ENTRY.findall(section):
                    yield EntryPoint(package != "evapp", plugin, target, folder)


def _metadata_folders(entry: str) -> list[tuple[str, Any]]:
    root: Any = Path(entry)
    try:
        names = os.listdir(root)  # noqa: PTH208 - a Path for every module would be slow
    except NotADirectoryError:
        import zipfile

        root = zipfile.Path(entry) if zipfile.is_zipfile(entry) else None
        names = [child.name for child in root.iterdir()] if root else []
    except OSError:
        return []
    return [(name, root / name) for name in names if name.endswith((".dist-info", ".egg-info"))]


def _resolve(target: str) -> Any:
    module, _, attributes = target.replace(" ", "").partition(":")
    return reduce(getattr, filter(None, attributes.split(".")), import_module(module))


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def _read(option: Option, path: Any) -> str:
    if not path:
        return ""
    try:
        content = Path(path).expanduser().read_bytes()
        return content.decode(detect_encoding(content)) if content else ""
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", error)
        raise UsageError(f"Option {option.name}: can't read {path}: {cause}.") from error
