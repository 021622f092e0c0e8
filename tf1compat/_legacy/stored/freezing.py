"""The freeze_graph tool, able to read what 1.15 wrote."""

from tf1compat._backend.freezing import freezers
from tf1compat._legacy.stored import graphs

freeze_graph, freeze_graph_with_def_protos = freezers(graphs)
