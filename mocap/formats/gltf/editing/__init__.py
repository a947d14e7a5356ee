"""Changes to a whole document. On reading: `scene` and `repair`. Before writing: `metadata`, `scale` and `pruning`.

None renumbers a node, so a node's index means the same in a rig and in every GLB that is written from it.
"""
