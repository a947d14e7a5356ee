"""Moving a body's joints: soles and leg IK (start at `legs`), planting a clip's feet, and retargeting."""
