"""3D drawing with OpenGL 3.3. Start at `renderer`, which draws a `View` through a `camera`.

Its passes are `ground`, `skinning`, `light` (sky and shadow maps), `water` and `lines`. `character` frames a rig's own
`mesh`, with its `materials`, or the one that `mannequin` builds for any skeleton. `gpu` wraps OpenGL's objects, and
`context` opens a context, with a window or without.
"""
