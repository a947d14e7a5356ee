"""Writing a network, on a rig, for the runtime in `runtime/`: as a .footwork file, or as a page that plays it.

`model_file` gathers what `controller_records` and `rig_records` give, and `records` is the container. `page` puts that
file in one HTML file with the rig's mesh and the WebAssembly build, which `web/` holds with its bindings.
"""
