"""The per-frame step: kernels over the `state` of one character and the constants of its `model`.

Python interprets them or compiles them with numba, and `runtime/generator` turns them into the runtime's C. A stage is
a file. In a tick they run as `clock`, `trajectory` or `follow`, `features`, the network, `decoding`, `feet` and `rig`.
`character` strings them together for the C API, and `crowd` for Python.
`checks` says whether a model is safe to step.

A tick is in the controller's own metres, of which the rig's are `scale`. Places are measured from the root, so that
single precision serves however far it goes.
"""
