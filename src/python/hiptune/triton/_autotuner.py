"""Chooses a configuration that has passed for the call, and leaves the launch to Triton."""

import operator
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from triton.runtime.autotuner import Autotuner as TritonAutotuner

from .. import _native
from .._exporters import is_array
from .._launchers import warn
from .._progress import Progress
from .._results import Results
from . import _insides
from ._call import TritonCall, variables_in
from ._compiler import present_call
from ._insides import JitKernel, Unsupported
from ._problem import ProblemKind, Settings
from ._space import Space
from ._tracers import tracer_in, untraced

Picker = Callable[[tuple[Any, ...]], tuple[Any, ...]]
#: A configuration, and its keywords.
Choice = tuple[Any, dict[str, Any]]

#: Stands for the calls that go to Triton's own autotuner. It never learns a choice.
DECLINED = _native.Chooser()


def picker_of(places: Sequence[int]) -> Picker:
    if len(places) > 1:
        return operator.itemgetter(*places)
    return operator.itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


@dataclass(frozen=True)
class Route:
    """Serves the calls that give the same arguments by position, and the same by name."""

    variables: Picker
    #: Picks the constants, the key, and the numbers that heuristics read.
    constants: Picker
    choosers: dict[tuple[Any, ...], _native.Chooser] = field(default_factory=dict)


class Autotuner(TritonAutotuner):  # type: ignore[misc]
    """Triton's own autotuner serves the calls that this one cannot take."""

    configs: list[Any]

    def __init__(self, kernel: Any, settings: Settings, **arguments: Any) -> None:
        super().__init__(kernel, kernel.arg_names, **arguments)
        settings.check_names(self.base_fn.__name__, kernel.arg_names)
        self._settings = settings
        shown = settings.options.get("progress", _insides.prints_autotuning() or None)
        self._progress = Progress(shown, keeps_all=False)
        self._routes: dict[tuple[Any, ...], Route] = {}
        self._launchers: dict[Any, _native.Launcher] = {}
        self._pruning = threading.Lock()
        self._spaces: dict[tuple[Any, ...], Space] = {}
        #: The configurations that no other autotuner may run.
        self._faulty: set[Any] = set()
        self._reasons: set[str] = set()

    @property
    def results(self) -> Results | None:
        """The latest search of this process."""
        return self._progress.runs[-1] if self._progress.runs else None

    @property
    def checks(self) -> int:
        """Counts the checks that this process has made outside of searches."""
        return sum(launcher.checks() for launcher in list(self._launchers.values()))

    @property
    def user_defined_pre_hook(self) -> bool:
        """PyTorch would tune the kernel itself, unchecked, but leaves one with a hook to Python."""
        tracer = tracer_in(sys._getframe(1))
        if tracer == "none" or len(self.configs) == 1:
            return self._has_pre_hook
        if tracer == "needs one graph":
            self._drop_faulty()
            self._warn("PyTorch's", "it is traced into a graph that may not break")
        return self._has_pre_hook or tracer == "may break"

    @user_defined_pre_hook.setter
    def user_defined_pre_hook(self, is_defined: bool) -> None:
        self._has_pre_hook = is_defined

    def run(self, *args: Any, **kwargs: Any) -> Any:
        given = (*args, *kwargs.values())
        route = self._routes.get((len(args), *kwargs))
        chooser = route and route.choosers.get(route.constants(given))
        choice = chooser.recall(route.variables(given)) if route and chooser else None
        if choice is None:
            choice = None if chooser is DECLINED else self._choose_or_decline(args, kwargs)
            if choice is None:
                return super().run(*args, **kwargs)
        self.best_config, keywords = choice
        if hook := choice[0].pre_hook:
            hook({**dict(zip(self.arg_names, args, strict=False)), **kwargs, **keywords})
        return self.fn.run(*args, **kwargs, **keywords)

    def prune_configs(self, kwargs: dict[str, Any]) -> list[Any]:
        return self._without_faulty(super().prune_configs(kwargs))

    def _without_faulty(self, configs: list[Any]) -> list[Any]:
        return [config for config in configs if config not in self._faulty] or configs

    def _drop_faulty(self) -> None:
        """PyTorch reads the list itself, and then has a grid only for those that are in it."""
        if len(sound := self._without_faulty(self.configs)) == len(self.configs):
            return
        self.configs = sound
        self._spaces = {
            key: Space(sound, self._without_faulty(list(space.configs.values())))
            for key, space in self._spaces.items()
        }
        self._routes.clear()

    def _note_faults(self, results: Results, space: Space) -> None:
        """Where none passed, results that differ may be what the kernel is meant to give."""
        faults = ("crashed", "timed_out", "wrong_result" if results.best else "")
        for trial in results.trials:
            # A configuration whose compile timed out has never run.
            if trial.status in faults and "shared_bytes" in trial.metrics:
                self._faulty.add(space.configs.get(space.values_of(trial.parameters)))

    @cached_property
    def _kernel(self) -> JitKernel:
        return JitKernel(self.fn)

    def _warn(self, whose: str, reason: str) -> None:
        if reason not in self._reasons:
            self._reasons.add(reason)
            name = self.base_fn.__name__
            warn(f"{name}: {whose} own autotuner takes over, which checks nothing, as {reason}")

    def _choose_or_decline(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Choice | None:
        if len(self.configs) == 1 and not self._settings.reference:
            return self.configs[0], self.configs[0].all_kwargs()
        if kwargs.get("warmup"):
            return None
        try:
            return untraced(self._choose)(args, kwargs)
        except Unsupported as reason:
            self._warn("Triton's", str(reason))
            return None

    def _route_for(self, count: int, keywords: Sequence[str]) -> Route:
        names = [*self.arg_names[:count], *keywords]
        variables = variables_in(self._kernel, names)
        fixed = {*self.keys, *self._kernel.read_by_heuristics, "warmup"}
        free = {*variables, "grid"} - fixed
        constants = [place for place, name in enumerate(names) if name not in free]
        route = Route(picker_of([names.index(name) for name in variables]), picker_of(constants))
        return self._routes.setdefault((count, *keywords), route)

    def _choose(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Choice | None:
        route = self._route_for(len(args), list(kwargs))
        constants = route.constants((*args, *kwargs.values()))
        if any(map(is_array, constants)):
            raise Unsupported("its key has an array")
        chooser = route.choosers.setdefault(constants, _native.Chooser())
        if chooser is DECLINED:
            return None
        read = len(self._kernel.read_by_heuristics)
        try:
            return self._choose_with(chooser, dict(zip(self.arg_names, args, strict=False)), kwargs)
        except Unsupported:
            route.choosers[constants] = DECLINED
            raise
        finally:
            if len(self._kernel.read_by_heuristics) > read:
                self._routes.clear()

    def _choose_with(
        self, chooser: _native.Chooser, positional: dict[str, Any], kwargs: dict[str, Any]
    ) -> Choice:
        """As in Triton, the pruners and the hooks run on the first call with each key."""
        named = positional | kwargs
        types = (str(named[name].dtype) for name in self.arg_names if is_array(named.get(name)))
        key = (*(named[name] for name in self.keys if name in named), *types)
        if space := self._spaces.get(key):
            return self._ask(chooser, TritonCall(self._kernel, named, space))
        with self._pruning:
            self.nargs = positional
            space = Space(self.configs, super().prune_configs(kwargs))
        call = TritonCall(self._kernel, named, space)
        first = named | next(iter(space.configs.values())).all_kwargs()
        # A search changes no array, so the default hooks have nothing to restore.
        has_hooks = self._has_pre_hook or self.user_defined_post_hook
        if has_hooks:
            self.pre_hook(first)
        else:
            self.pre_hook(first, reset_only=True)
        try:
            choice = self._ask(chooser, call)
        finally:
            if has_hooks:
                self.post_hook(first, exception=None)
        if has_hooks:
            self.pre_hook(named | choice[1], reset_only=True)
        self._spaces[key] = space
        return choice

    def _ask(self, chooser: _native.Chooser, call: TritonCall) -> Choice:
        def choice_of(parameters: dict[str, Any]) -> Choice:
            config = call.space.config_of(parameters)
            return config, config.all_kwargs()

        if call.launches_nothing():
            return choice_of(call.space.first())
        kind, earlier = ProblemKind(call, self.keys), self.results
        token = present_call.set(call)
        try:
            launcher = self._launchers.get(kind.identity) or self._launchers.setdefault(
                kind.identity, kind.make_launcher(self._settings, self._progress)
            )
            return chooser.choose(call.values, launcher, list(kind.sizes.values()), choice_of)
        except _native.Error as error:
            if self._settings.reference:
                raise
            cause = str(error).removeprefix(f"{call.kernel.name}: ")
            raise Unsupported(cause.partition("\n")[0]) from error
        finally:
            present_call.reset(token)
            if (latest := self.results) and latest is not earlier:
                self._note_faults(latest, call.space)
