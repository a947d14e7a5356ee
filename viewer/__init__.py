"""The window: camera, drawing and input. It knows Controller and Pose, and no model."""
