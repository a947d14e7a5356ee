"""Simulating any tree of links in MuJoCo.

`links` describes a body, `mjcf` builds MuJoCo's model of it, and `simulation` steps many copies at once. `cluster`
shares work out over Ray.
"""
