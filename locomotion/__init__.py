"""What every controller shares. Start at `command` and `controller`, the interface.

`trajectory` moves the root, `footlock` holds the feet, and `inertialization` hides a switch between motions. `frames`,
`steps` and `quality` describe a data set for the methods that are built from one.
"""
