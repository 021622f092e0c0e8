import numpy as np
import pytest

from tests.train.support import control_flow_v2, sgd, started, tf, variable
from tf1compat import build_train_op, center_loss, check_graph, errors


def tower(features, heads=1):
    scaled = features * variable("w", 1)
    return [center_loss(scaled + head, [0, 0], 1) for head in range(heads)]


def entered_again(build, reuse=True):
    with tf.variable_scope("net", reuse=reuse is tf.AUTO_REUSE and reuse):
        first = build(0)
    with tf.variable_scope("net", reuse=reuse):
        return first, build(1)


def auto_reuse(build):
    with tf.variable_scope("net", reuse=tf.AUTO_REUSE):
        return build(0), build(1)


def switched_on(build):
    with tf.variable_scope("net"):
        first = build(0)
        tf.get_variable_scope().reuse_variables()
        return first, build(1)


def same_scope_object(build):
    first = build(0)
    with tf.variable_scope(tf.get_variable_scope(), reuse=True), tf.name_scope("tower_1"):
        return first, build(1)


def template(build):
    made = tf.make_template("net", build)
    return made(0), made(1)


KEEP_HEADS_APART = [entered_again, switched_on, same_scope_object, template]
REUSES = [*KEEP_HEADS_APART, auto_reuse, lambda build: entered_again(build, tf.AUTO_REUSE)]


@pytest.mark.parametrize("reuse", REUSES)
@pytest.mark.parametrize("trained, expected", [([0], 1), ([1], 30), ([0, 1], 31)])
def test_towers_share_a_table_that_only_the_trained_ones_move(variables, reuse, trained, expected):
    inputs = [tf.placeholder(tf.float32, [2, 1]) for _ in range(2)]
    towers = [heads[0] for heads in reuse(lambda index: tower(inputs[index]))]
    assert towers[0][1] is towers[1][1] and len(tf.global_variables()) == 2
    loss = sum(towers[index][0] for index in trained)
    train_op = build_train_op(loss, sgd())
    assert check_graph(train_op) == []
    session, values = started(), [3.0, 90.0]
    found = session.run([loss, train_op], {inputs[index]: np.full([2, 1], values[index]) for index in trained})[0]
    assert found == sum(values[index] ** 2 / 2 for index in trained)
    np.testing.assert_allclose(session.run(towers[0][1]), [[expected]], 1e-6)


@pytest.mark.parametrize("reuse", KEEP_HEADS_APART)
def test_each_head_keeps_its_own_table(graph, reuse):
    first, second = ([centers.op.name for _, centers in each] for each in reuse(lambda _: tower(tf.ones([2, 1]), 2)))
    assert first == second and first[0].endswith("center_loss/centers") and first[1].endswith("center_loss_1/centers")


def test_heads_of_other_sizes_stay_apart_under_auto_reuse(graph):
    with tf.variable_scope("net", reuse=tf.AUTO_REUSE):
        tables = [center_loss(tf.ones([2, 1]), [0, 0], classes)[1] for classes in (2, 3, 3, 2)]
    assert tables[0] is tables[3] and tables[1] is tables[2] and len(tf.global_variables()) == 2


def test_the_scope_s_regularizer_and_partitioner_leave_the_table_alone(variables):
    with tf.variable_scope("net", regularizer=tf.nn.l2_loss, partitioner=tf.fixed_size_partitioner(2)):
        _, centers = center_loss(tf.ones([2, 1]), [0, 3], 4)
        assert tf.global_variables() == [centers] and tf.losses.get_regularization_losses() == []
        assert len(list(tf.get_variable("later", [4]))) == len(tf.losses.get_regularization_losses()) == 2


def test_a_loss_of_one_s_own_from_the_centers_moves_them(graph):
    features = tf.fill([2, 1], 3.0) * variable("w", 1)
    _, centers = center_loss(features, [0, 0], 1)
    train_op = build_train_op(tf.reduce_sum(tf.abs(features - centers)), sgd())
    session = started()
    session.run(train_op)
    assert session.run(centers) == 1


def test_an_imported_validation_tower_moves_nothing(graph):
    (trained,), _ = entered_again(lambda index: tower(tf.fill([2, 1], [3.0, 90.0][index])))
    exported = tf.train.export_meta_graph()
    with tf.Graph().as_default() as imported:
        tf.train.import_meta_graph(exported)
        train_op = build_train_op(imported.get_tensor_by_name(trained[0].name), sgd())
        session = started()
        session.run(train_op)
        assert session.run(tf.global_variables("net/center_loss")) == [1]


def in_blocks(sizes, reuse):
    """The tables of one call in each of several entries to one scope."""
    tables = []
    for classes in sizes:
        with tf.variable_scope("net", reuse=reuse):
            tables.append(center_loss(tf.ones([2, 1]), [0, 0], classes)[1].op.name.split("/")[-1])
    return tables


def test_each_entry_to_a_scope_makes_a_table_and_reuse_takes_them_in_turn(graph):
    assert in_blocks([2, 2, 3], None) == ["centers", "centers_1", "centers_2"]
    assert in_blocks([2, 2, 3] * 2, True) == ["centers", "centers_1", "centers_2"] * 2
    assert len(tf.global_variables()) == 3


def test_other_sizes_stay_apart_across_entries_under_auto_reuse(graph):
    assert in_blocks([2, 3, 3, 2], tf.AUTO_REUSE) == ["centers", "centers_1", "centers_1", "centers"]


def test_under_a_getter_that_gives_tensors(variables):
    with tf.variable_scope("net", custom_getter=lambda getter, *args, **kwargs: tf.identity(getter(*args, **kwargs))):
        ((loss, centers),) = tower(tf.fill([2, 1], 3.0))
    train_op = build_train_op(loss, sgd())
    session = started()
    session.run(train_op)
    assert session.run(centers) == 1


def test_a_getter_that_stores_another_type_is_refused(graph):
    def stored_wide(getter, name, **options):
        return tf.cast(getter(name, **{**options, "dtype": tf.float32}), options["dtype"])

    with tf.variable_scope("net", custom_getter=stored_wide), pytest.raises(errors.InvalidValueError, match="Cast"):
        center_loss(tf.ones([2, 1], tf.float16), [0, 0], 1)


@pytest.mark.parametrize("v2", [False, True])
def test_towers_that_a_cond_chooses_between_are_refused(graph, v2):
    ((first, centers),), ((second, _),) = auto_reuse(lambda index: tower(tf.fill([2, 1], [3.0, 90.0][index])))
    flag = tf.placeholder_with_default(True, [])
    with control_flow_v2(v2):
        with pytest.raises(errors.InvalidValueError, match="only in a cond.*update_ops"):
            build_train_op(tf.cond(flag, lambda: first, lambda: second), sgd())
        train_op = build_train_op(tf.cond(flag, lambda: first, lambda: 2 * first), sgd())
    session = started()
    session.run(train_op)
    assert session.run(centers) == 1
