"""The mode-adaptive neural network (Zhang, Starke, Komura and Saito 2018). Start at `gate`.

A small gating network blends the experts, so no phase is needed at runtime. The layers, features and training are
shared with PFNN, in `locomotion`. It departs from the paper in these ways:

- The root follows a spring, and is not an output. The data is synthesised to fit that root.
- The gate reads every input, not only the feet's velocities, the action and the speed. Its logits are bounded.
- In training, `losses` teach the gate to keep time with the labelled phase, and to change smoothly.
- Only the feet are fed back, and there is no past trajectory. The pose is quaternions in root space.
- There are 4 experts of 160 units by default, not 8 of 512. It trains on short roll-outs with Muon, with no dropout.
"""
