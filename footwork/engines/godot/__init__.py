"""Putting a character into a Godot project.

`project` writes the files, with `scenes` for their text and `level` and `template/` for a new project's. `addon/` has
the libraries of `runtime/godot/`. `program` finds and runs Godot, which only the bench and their build need.
"""
