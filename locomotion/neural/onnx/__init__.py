"""A model as an ONNX file, for engines that run it without Footwork. Start at `step`."""
