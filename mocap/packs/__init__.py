"""Packs: a character's keyed animations, of which the plain locomotion is made into clips. Start at `pack`.

`scenes` groups files by their character. For each take, `titles` reads its name, `cycles` closes its loop, and
`strides` finds its contacts, speed and gait. `choice` keeps one take of each kind, and says why it left the others.
"""
