"""The gamepads that pyglet's table for macOS lacks, as SDL mappings.

A GUID there always has USB as its bus, so pyglet's own DualSense, listed under Bluetooth, never matches. It also holds
the firmware's version, so an Xbox pad needs a mapping for each. pyglet numbers buttons and axes by their HID usage.
"""

from pyglet.input import controller

_USB = 3
# fmt: off
_SHARED = {"leftx": "a0", "lefty": "a1", "rightx": "a2", "righttrigger": "a4", "guide": "b12"}
_HAT = {"dpup": "h0.1", "dpright": "h0.2", "dpdown": "h0.4", "dpleft": "h0.8"}
_PLAYSTATION = _SHARED | _HAT | {
    "lefttrigger": "a3", "righty": "a5", "x": "b0", "a": "b1", "b": "b2", "y": "b3",
    "leftshoulder": "b4", "rightshoulder": "b5", "back": "b8", "start": "b9", "leftstick": "b10", "rightstick": "b11",
}
_XBOX = _SHARED | _HAT | {
    "righty": "a3", "lefttrigger": "a5", "a": "b0", "b": "b1", "x": "b3", "y": "b4",
    "leftshoulder": "b6", "rightshoulder": "b7", "back": "b10", "start": "b11", "leftstick": "b13", "rightstick": "b14",
}
# fmt: on
_PADS = (  # name, vendor, product, firmware versions and layout
    ("DualSense", 0x054C, 0x0CE6, [0x0100], _PLAYSTATION),
    ("DualSense Edge", 0x054C, 0x0DF2, [0x0100], _PLAYSTATION),
    ("Xbox Series", 0x045E, 0x0B13, range(0x0500, 0x0600), _XBOX),  # over Bluetooth
)


def add_mac_mappings() -> None:
    """A mapping that pyglet has, or that the user gave it, is left in force."""
    for name, vendor, product, versions, layout in _PADS:
        controls = ",".join(f"{control}:{source}" for control, source in layout.items())
        for version in versions:
            guid = controller.create_guid(_USB, vendor, product, version, name, 0, 0)
            if controller.get_mapping(guid) is None:
                controller.add_mappings_from_string(f"{guid},{name},{controls}")
