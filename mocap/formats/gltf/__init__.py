"""glTF, GLB and VRM. `document` is the file, `armature` its skeleton, and `reader` samples an animation as a clip.

`meshes`, `materials` and `images` read what the skeleton wears. `compression` and `repair` make a file plain and valid.
"""
