"""FBX, by way of glTF. Start at `reader`, which runs `scene` in a process of its own."""
