"""tf.contrib.graph_editor: select parts of a built graph, rewire them and copy them."""
