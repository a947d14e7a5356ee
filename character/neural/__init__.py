"""What PFNN and MANN share: features, expert layers, the model file, the runtime and training."""
