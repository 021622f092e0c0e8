"""TensorFlow's lookup tables, and the one whose constructor contrib spelled differently."""

from typing import Optional

from tensorflow.python.ops import lookup_ops

from tf1compat._backend import tf
from tf1compat._types import Op, Tensor, TensorLike

__all__ = ["HashTable", "lookup_ops"]


class HashTable(tf.lookup.StaticHashTable):
    """An immutable table. Only tables given the same `shared_name` share their contents."""

    def __init__(
        self,
        initializer: "lookup_ops.TableInitializerBase",
        default_value: TensorLike,
        shared_name: Optional[str] = None,
        name: Optional[str] = None,
    ) -> None:
        self._given_shared_name = shared_name
        super().__init__(initializer, default_value, name=name)

    def _create_resource(self) -> Tensor:
        if self._given_shared_name or not tf.executing_eagerly():
            self._shared_name = self._given_shared_name
        return super()._create_resource()

    @property
    def init(self) -> Op:
        return self.initializer
