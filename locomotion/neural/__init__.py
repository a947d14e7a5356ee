"""What PFNN and MANN share: layers of `experts`, the `model` and its file, and the `controller` that runs one.

Each network's own part is its gate, in `pfnn` and `mann`. Only `training` and `device` need torch.
"""
