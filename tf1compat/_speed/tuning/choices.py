"""What the tuner can choose. Imports no TensorFlow: the launcher reads it too."""

from typing import Dict, List, NamedTuple, Optional

ONEDNN = "TF_ENABLE_ONEDNN_OPTS"
THREADS = "TF_NUM_INTRAOP_THREADS"
#: With these, glibc hands a freed tensor's pages to the next step instead of back to the system.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(1 << 30)}
VARIABLES = (ONEDNN, THREADS, *KEEP_MEMORY)
XLA_FLAGS = "TF_XLA_FLAGS"
#: With "true", a process takes a GPU's memory as it needs it, instead of nearly all at once.
GPU_GROWTH = "TF_FORCE_GPU_ALLOW_GROWTH"


class Choices(NamedTuple):
    """The defaults are TensorFlow's own."""

    onednn: Optional[bool] = None
    #: Threads within one op.
    threads: int = 0
    keep_memory: bool = False
    #: Ops run one after another in the thread that called `run`.
    inline: bool = False
    xla: bool = False
    fused_lstm: bool = False
    #: These two are for sessions with a GPU, in place of the two above.
    gpu_xla: bool = False
    cudnn: bool = False

    def of_process(self) -> "Choices":
        """The part that is fixed when a process starts."""
        return Choices(self.onednn, self.threads, self.keep_memory)

    def rewrites_graph(self) -> bool:
        return self.xla or self.fused_lstm or self.rewrites_for_gpu()

    def rewrites_for_gpu(self) -> bool:
        return self.gpu_xla or self.cudnn

    def environment(self) -> Dict[str, str]:
        variables = dict(KEEP_MEMORY) if self.keep_memory else {}
        if self.onednn is not None:
            variables[ONEDNN] = str(int(self.onednn))
        if self.threads:
            variables[THREADS] = str(self.threads)
        return variables

    def departures(self) -> List[str]:
        """In words, whatever is not a default."""
        words = [
            "oneDNN on" if self.onednn else "oneDNN off",
            f"{self.threads} thread{'s' * (self.threads != 1)} within an op",
            "freed memory kept",
            "no threads between ops",
            "XLA",
            "fused LSTM kernels",
            "XLA on the GPU",
            "cuDNN's recurrent kernel",
        ]
        return [word for word, value, default in zip(words, self, Choices()) if value != default]
