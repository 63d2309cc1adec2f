"""Poses from video, by MediaPipe in a process and an environment of its own."""
