"""Data augmentation: from minutes of capture to hours of motion that answers the stick.

The capture is cut into a `step_library`. A random stick drives the runtime's own trajectory, `step_selection` picks the
step that best fits each stretch of it, and `synthesis` warps and plants those steps. Start at `preparation`.
"""
