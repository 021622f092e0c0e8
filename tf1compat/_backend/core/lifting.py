"""Where `init_scope` lifts the variables of a function to, in a process that ran eagerly before it had the view."""

from typing import ContextManager

from tf1compat import _patches


def follow_the_present_mode() -> None:
    """TensorFlow remembers that it began in eager mode, and would make eager variables for a graph."""
    from tensorflow.python.eager import context
    from tensorflow.python.framework import ops, traceable_stack

    global_graph = ops._default_graph_stack._GetGlobalDefaultGraph
    state = context.context_safe()
    entered = [] if state is None else state.context_switches.stack

    def enter_outermost() -> ContextManager[object]:
        is_eager = context.default_execution_mode == context.EAGER_MODE
        return context.eager_mode() if is_eager else global_graph().as_default()

    if entered and entered[0].enter_context_fn is context.eager_mode:
        entered[0] = entered[0]._replace(
            enter_context_fn=enter_outermost, device_stack=traceable_stack.TraceableStack()
        )
        _patches.record("eager past")
