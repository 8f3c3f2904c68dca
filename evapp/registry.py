"""Finds plugins through their entry points, and makes their components on first use."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module, metadata, util
from pathlib import Path
from typing import Any

import pluggy

from evapp.api import API_VERSION, EvappError, Option, PluginError, Spec, UsageError, hooks
from evapp.text.encodings import detect_encoding

HOOKS = {
    "reader": "evapp_readers",
    "writer": "evapp_writers",
    "tokenizer": "evapp_tokenizers",
    "representation": "evapp_representations",
    "classifier": "evapp_classifiers",
    "strategy": "evapp_strategies",
    "command": "evapp_commands",
}


@dataclass(frozen=True)
class Component:
    kind: str
    spec: Spec
    plugin: str
    package: metadata.Distribution | None = None
    """None if it is bundled: what those have stored stays good in every later release."""

    @cached_property
    def version(self) -> str:
        """What it learned under another is stale."""
        return self.spec.version or (self.package.version if self.package else "")

    @property
    def unavailable(self) -> str | None:
        """Why it can't be used here, if it can't."""
        missing = [module for module in self.spec.requires if util.find_spec(module) is None]
        if not missing:
            return None
        hint = self.spec.install_hint or "Install that and try again."
        return f"It needs {' and '.join(missing)}, which this Python doesn't have. {hint}"


@dataclass(frozen=True)
class Failure:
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
        points = sorted(metadata.entry_points(group="evapp"), key=_bundled_first)
        for point in points:
            try:
                self._load(manager, point)
            except (Exception, SystemExit) as error:
                self.failures.append(Failure(point.name, _describe(error)))

    def _load(self, manager: pluggy.PluginManager, point: metadata.EntryPoint) -> None:
        plugin = point.load()
        others = manager.get_plugins()
        manager.register(plugin, point.name)
        try:
            manager.check_pending()
        except pluggy.PluginValidationError:
            manager.unregister(plugin)
            raise
        package = None if point.name in _bundled() else point.dist
        for kind, hook in HOOKS.items():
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
        module, _, attribute = component.spec.target.partition(":")
        with self.blame(kind, name):
            return getattr(import_module(module), attribute)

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


def _bundled_first(point: metadata.EntryPoint) -> tuple[bool, str]:
    return point.name not in _bundled(), point.name


@cache
def _bundled() -> set[str]:
    return metadata.distribution("evapp").entry_points.select(group="evapp").names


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
