"""Only the kind of device is kept, since a whole User-Agent could single a listener out."""

DEVICES = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android",
    "CrOS": "Chromebook",
    "Macintosh": "Mac",
    "Windows": "Windows",
    "Linux": "Linux",
}
OTHER_DEVICE = "Other"
UPLOADED = "Uploaded file"


def device_of(user_agent: str) -> str:
    return next((name for sign, name in DEVICES.items() if sign in user_agent), OTHER_DEVICE)
