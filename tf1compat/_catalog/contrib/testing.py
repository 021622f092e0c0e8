"""`tf.contrib.testing`."""

from tf1compat._catalog.deep_paths import LEGACY, gathered
from tf1compat._catalog.rows import Modules, supplied

_OURS = f"{LEGACY}.testing"
_FILES = {
    "fake_summary_writer": [supplied(_OURS, "FakeSummaryWriter")],
    "util_test": [
        supplied(
            _OURS,
            """assert_summary latest_event_file latest_events latest_summaries simple_values_from_events
            to_summary_proto""",
        )
    ],
}

MODULES: Modules = gathered("contrib.testing", "python.framework", _FILES)
