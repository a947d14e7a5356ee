"""Packs: a character's keyed animations, of which the plain locomotion is made into clips. Start at `pack`.

`scenes` groups files by their character, and `transfer` puts their motion on it. `takes` names each take, and `titles`
reads that name. `moves` decides what a take is, from the loops that `cycles` finds in it and the contacts, speed and
gait that `strides` finds in those. `choice` keeps one of each kind, and `tiling` makes its clip.
"""
