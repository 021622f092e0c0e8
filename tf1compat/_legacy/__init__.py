"""What tf1compat supplies in place of things that TensorFlow and its neighbours removed or changed."""
