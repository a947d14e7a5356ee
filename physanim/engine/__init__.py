"""Simulating any tree of links in MuJoCo.

`links` describes a body, `mjcf` builds MuJoCo's model of it, and `simulation` steps many copies at once. `engine`
is that on the processor, and `warp` on a GPU, where numpy code runs on a `device_array`. `cluster` shares work out
over Ray.
"""
