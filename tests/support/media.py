"""Audio and image records for event files."""

from support.event_files import event, field


def wav(mark, size=300):
    return b"RIFF" + mark.encode().ljust(size, b".")


def png(mark, size=300):
    return b"\x89PNG" + mark.encode().ljust(size, b".")


def audio(step, tag, data):
    return event(step, tag, field(6, b"\x10\x01" + field(4, data) + field(5, b"audio/wav")))


def image(step, tag, data):
    return event(step, tag, field(4, b"\x08\x10\x10\x10" + field(4, data)))


def tensor_image(step, tag, data):
    """As TensorFlow 2 writes one: width, height and content, as a tensor of strings."""
    return event(step, tag, field(8, b"\x08\x07" + field(8, b"16") + field(8, b"16") + field(8, data)))
