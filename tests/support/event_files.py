"""Writes TensorBoard's event files byte by byte, so that tests need neither TensorBoard nor torch."""

import struct

from ttslog.tfrecords import masked_checksum

NAME = "events.out.tfevents.1700000000.host"


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, content):
    return varint(number << 3 | 2) + varint(len(content)) + content


def record(payload):
    length = struct.pack("<Q", len(payload))
    return length + masked_checksum(length) + payload + masked_checksum(payload)


def event(step, tag, value_fields, time=None):
    head = b"\x09" + struct.pack("<d", 1.7e9 + step if time is None else time)
    return record(
        head + (b"\x10" + varint(step) if step else b"") + field(5, field(1, field(1, tag.encode()) + value_fields))
    )


def scalar(step, tag, value, time=None):
    return event(step, tag, b"\x15" + struct.pack("<f", value), time)


def tensor(step, tag, value, plugin=b"scalars"):
    content = b"\x08\x02" + field(4, struct.pack("<d", value))
    return event(step, tag, field(8, content) + field(9, field(1, field(1, plugin))))


def audio(step, size):
    return event(step, "sample", field(6, field(4, b"\x07" * size)))


OPENING = record(b"\x09" + struct.pack("<d", 1.7e9) + field(3, b"brain.Event:2"))
