"""tf.contrib.quantize: rewrites a built graph so that it trains and evaluates as its 8-bit form would."""
