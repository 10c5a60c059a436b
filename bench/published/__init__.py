"""Networks of the kinds that people publish: deep, convolutional, delayed or sparse."""
