"""Which variables and updates belong to the `scope` of a train op."""

import re
from typing import Dict, List, Optional, Sequence

from tf1compat import errors
from tf1compat._backend import graphs, scopes, tf
from tf1compat._train.frames import frames_of
from tf1compat._types import Variable


def _folder(name: str) -> str:
    return name.rpartition("/")[0]


def _is_keras_weight(variable: Variable) -> bool:
    """Keras numbers its layers itself: "dense_1" is another layer than "dense"."""
    return any(function in ("add_weight", "_maybe_build", "build_wrapper") for _, _, function in frames_of(variable))


class Scope:
    """A name scope, matched by whole parts: "gen" holds "gen/w" and not "generator/w". Of the default graph."""

    def __init__(self, scope: object, trainable: Sequence[Variable]) -> None:
        name = scope.name if isinstance(scope, tf.VariableScope) else scope
        if not isinstance(name, str):
            raise errors.InvalidTypeError(f'scope is {scope!r}. Give a name such as "generator", or a VariableScope.')
        self.name = name.rstrip("/")
        self._layers = {_folder(variable.name) for variable in trainable} - {""}
        self._graph = tf.get_default_graph()
        self._from_get_variable = scopes.names_from_get_variable()
        self._variable_scopes = scopes.variable_scopes()
        self._keras_layers = {_folder(variable.name) for variable in trainable if _is_keras_weight(variable)}
        self._is_module: Dict[str, bool] = {}

    def holds(self, name: str) -> Optional[bool]:
        """None where the graph does not tell."""
        name = name.split(":")[0]
        if not self.name or (name + "/").startswith(self.name + "/"):
            return True
        wanted, folders = self.name.split("/"), name.split("/")[:-1]
        if name in self._from_get_variable or len(folders) < len(wanted):
            return False
        verdicts = [self._is_entry_of(wanted[:depth], folders[:depth]) for depth in range(1, len(wanted) + 1)]
        return False if False in verdicts else None if None in verdicts else True

    def _is_entry_of(self, wanted: List[str], folders: List[str]) -> Optional[bool]:
        """When "gen" is entered again, ops and `tf.Variable`s go to "gen_1", which may also be a scope of its own."""
        if folders[-1] == wanted[-1]:
            return True
        numbered = re.fullmatch(re.escape(wanted[-1]) + r"_(\d+)", folders[-1])
        if not numbered or "/".join(folders) in self._keras_layers:
            return False
        number, scope = int(numbered.group(1)), "/".join(wanted)
        taken = {int(n) for each in self._variable_scopes for n in re.findall(rf"^{re.escape(scope)}_(\d+)$", each)}
        entries = scopes.times_asked_for(self._graph, "/".join([*folders[:-1], wanted[-1]]))
        # The numbering passes over names that are taken.
        if not 0 < number - sum(each < number for each in taken) < entries:
            return False
        folder = "/".join(folders)
        if folder not in self._is_module:
            self._is_module[folder] = graphs.is_scope_of_module(self._graph, folder)
        if self._is_module[folder]:
            return False
        if number in taken:
            return None if scopes.times_asked_for(self._graph, folder) > 1 else False
        # A second name scope of one name is as often a second network as more of the first.
        return any(f"/{scope}".endswith(f"/{each}") for each in self._variable_scopes) or None

    def holds_update(self, name: str, written: Sequence[str]) -> bool:
        """An update belongs where its variable does; failing that, where it was made."""
        verdicts = [self.holds(variable) for variable in written]
        if not any(_folder(variable) in self._layers for variable in written):
            verdicts.append(self.holds(name))
        if None in verdicts and not any(verdicts):
            raise self._undecided(name)
        return any(verdicts)

    def _undecided(self, name: str) -> errors.InvalidValueError:
        return errors.InvalidValueError(
            f"{name!r} was made either when {self.name!r} was entered again, or in another scope with that number "
            "in its name. Use tf.variable_scope and tf.get_variable, or give var_list and update_ops in place of scope."
        )

    def may_hold_function(self, name: str) -> bool:
        """A function is named after its scope with "_" for "/", and with "_1" if the scope was entered again."""
        return not self.name or name.startswith(self.name.replace("/", "_") + "_")

    def select(self, variables: Sequence[Variable]) -> List[Variable]:
        for variable in variables:
            if self.holds(variable.name) is None:
                raise self._undecided(variable.name)
        selected = [variable for variable in variables if self.holds(variable.name)]
        if not selected:
            known = sorted({variable.name.split(":")[0].split("/")[0] for variable in variables})
            raise errors.InvalidValueError(
                f"scope={self.name!r} matches no trainable variable. It must be a whole leading part of their "
                f"names; use one of: {', '.join(known[:20]) or '(there are none)'}."
            )
        return selected
