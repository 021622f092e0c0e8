import pytest

from tests.train.support import register, sgd, started, tf
from tf1compat import build_train_op, errors


def made_in(path, enter=tf.variable_scope, **options):
    outer, _, inner = path.partition("/")
    with enter(outer):
        return made_in(inner, enter, **options) if inner else tf.Variable(0.0, **options)


def trained(weights, scope):
    train_op = build_train_op(-tf.add_n(weights), sgd(1.0), scope=scope)
    session = started()
    session.run(train_op)
    return session.run(weights)


@pytest.mark.parametrize(
    "scope, paths",
    [
        ("gen", "gen gen generator gen"),
        ("gen", "gen gen_1"),
        ("gen", "gen gen_1 gen gen_7"),
        ("gen", "gen_1 gen_1 gen"),
        ("net/gen", "net/gen net/gen net/dis gen net/gen_1 net/gen"),
    ],
)
def test_a_variable_made_in_a_scope_that_was_entered_again(graph, scope, paths):
    assert trained([made_in(path) for path in paths.split()], scope) == [path == scope for path in paths.split()]


def test_a_name_scope_that_was_entered_again(graph):
    assert trained([made_in(path, tf.name_scope) for path in ("gen", "gen", "gen_2")], "gen") == [1, 1, 0]


def test_the_update_of_such_a_variable(graph):
    weight, calls = made_in("gen"), made_in("gen", trainable=False)
    register(tf.assign_add(calls, 1))
    assert trained([weight, calls], "gen") == [1, 1]


def test_a_name_that_could_be_either_is_refused(graph):
    weights = [made_in(path) for path in ("gen", "gen", "gen_1")]
    with pytest.raises(errors.InvalidValueError, match="gen_1/Variable.*var_list"):
        trained(weights, "gen")
