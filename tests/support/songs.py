"""Synthetic songs as files."""

from functools import cache

from workers.audio.sound import sound_to_wav
from workers.music.synthetic import synthetic_song

RHYTHMS = {"Samba": "samba", "Jive": "jive", "Slow Waltz": "waltz"}


@cache
def song_file(rhythm, seed=0, seconds=9.5):
    return sound_to_wav(synthetic_song(rhythm, seconds=seconds, seed=seed))


def song_files(rhythms=RHYTHMS, songs=2):
    """Files by path, in a folder for each label."""
    return {
        f"{label}/{rhythm}-{seed}.wav": song_file(rhythm, seed)
        for label, rhythm in rhythms.items()
        for seed in range(songs)
    }
