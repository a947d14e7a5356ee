"""What a window can show. Start at `mode`, the protocol that is all that the window knows of it.

`session_mode` plays controllers and clips, with `session_pointer` for its mouse. `spectator_mode` watches a live scene.
"""
