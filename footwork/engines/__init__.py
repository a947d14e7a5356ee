"""Writing a network, on a rig, for the runtime in `runtime/`: as a .footwork file, or as a page that plays it.

`runtime_model` declares what that file holds, `model_file` gathers it, and `container` lays it out. `page` puts the
file in one HTML file with the rig's mesh and the WebAssembly build, which `web/` holds with its bindings.
"""
