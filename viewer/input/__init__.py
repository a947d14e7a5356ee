"""Input devices. Start at `controls`, which maps keys and gamepads to the named actions in `bindings`.

`pads` handles hot-plugging, with the layouts in `mac_mappings`. `mouse` tells a click from a drag, and `picking` finds
what is under the cursor.
"""
