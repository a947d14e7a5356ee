"""The phase-functioned neural network (Holden, Komura and Saito 2017). Start at `gate`.

Its weights are a function of the stride's `phase`, which a `table` can hold ready. The layers, features and training
are shared with MANN, in `locomotion`. It departs from the paper in these ways:

- The root follows a spring, and is not an output. The data is synthesised to fit that root.
- Only the feet are fed back, and there is no past trajectory. The pose is quaternions in root space.
- A stand draws the phase to the nearer footfall, and stops it there.
- Layers have 160 units, not 512. It trains on short roll-outs with Muon, with no dropout.
- The precomputed table is interpolated linearly between 48 entries.
"""
