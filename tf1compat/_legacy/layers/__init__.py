"""`tf.layers`. Most of it is TensorFlow's private copy, which still behaves as 1.15's did."""

from typing import Any

from tf1compat._backend.keras.legacy_layers import base, convolutional, core, pooling, without_autograph
from tf1compat._legacy.layers.dropping import Dropout, dropout
from tf1compat._legacy.layers.normalization import BatchNormalization, batch_normalization

__all__ = ["BatchNormalization", "Dropout", "batch_normalization", "dropout", "without_autograph"]

InputSpec: Any = base.InputSpec
Layer: Any = base.Layer

Dense: Any = core.Dense
Flatten: Any = core.Flatten
dense = core.dense
flatten = core.flatten

Conv1D: Any = convolutional.Conv1D
Conv2D: Any = convolutional.Conv2D
Conv3D: Any = convolutional.Conv3D
Conv2DTranspose: Any = convolutional.Conv2DTranspose
Conv3DTranspose: Any = convolutional.Conv3DTranspose
SeparableConv1D: Any = convolutional.SeparableConv1D
SeparableConv2D: Any = convolutional.SeparableConv2D
conv1d = convolutional.conv1d
conv2d = convolutional.conv2d
conv3d = convolutional.conv3d
conv2d_transpose = convolutional.conv2d_transpose
conv3d_transpose = convolutional.conv3d_transpose
separable_conv1d = convolutional.separable_conv1d
separable_conv2d = convolutional.separable_conv2d

AveragePooling1D: Any = pooling.AveragePooling1D
AveragePooling2D: Any = pooling.AveragePooling2D
AveragePooling3D: Any = pooling.AveragePooling3D
MaxPooling1D: Any = pooling.MaxPooling1D
MaxPooling2D: Any = pooling.MaxPooling2D
MaxPooling3D: Any = pooling.MaxPooling3D
average_pooling1d = pooling.average_pooling1d
average_pooling2d = pooling.average_pooling2d
average_pooling3d = pooling.average_pooling3d
max_pooling1d = pooling.max_pooling1d
max_pooling2d = pooling.max_pooling2d
max_pooling3d = pooling.max_pooling3d
