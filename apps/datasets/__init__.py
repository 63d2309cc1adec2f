"""Datasets and their clips: upload, import, labelling and playback."""
