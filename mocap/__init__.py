"""Recorded motion: skeletons, poses, clips, file formats, clean-up and labels."""
