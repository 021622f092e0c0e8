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


def test_a_second_name_scope_of_one_name_is_refused(graph):
    assert trained([made_in(path, tf.name_scope) for path in ("gen", "gen_2")], "gen") == [1, 0]
    with pytest.raises(errors.InvalidValueError, match="gen_1/Variable.*var_list"):
        trained([made_in("gen", tf.name_scope)], "gen")


def test_so_is_an_update_in_one(graph):
    weight, calls = made_in("gen", tf.name_scope), made_in("gen", tf.name_scope, trainable=False)
    register(tf.assign_add(calls, 1))
    with pytest.raises(errors.InvalidValueError, match="entered again.*update_ops"):
        trained([weight], "gen")


class Net(tf.Module):
    def __init__(self):
        super().__init__()
        with self.name_scope:
            self.weight = made_in("layer", tf.name_scope)


@pytest.mark.parametrize("scope, expected", [("net", [1, 0]), ("net_1", [0, 1]), ("net/layer", [1, 0])])
def test_a_second_module_of_one_class_is_another_scope(graph, scope, expected):
    online, target = Net(), Net()
    with tf.variable_scope("net"):
        assert trained([online.weight, target.weight], scope) == expected


def test_the_update_of_such_a_variable(graph):
    weight, calls = made_in("gen"), made_in("gen", trainable=False)
    register(tf.assign_add(calls, 1))
    assert trained([weight, calls], "gen") == [1, 1]


def test_a_name_that_could_be_either_is_refused(graph):
    weights = [made_in(path) for path in ("gen", "gen", "gen_1")]
    with pytest.raises(errors.InvalidValueError, match="gen_1/Variable.*var_list"):
        trained(weights, "gen")
