"""The newest audio and images of event files."""

import io
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, NamedTuple

from ttslog.tfrecords import FOOTER_BYTES, HEADER_BYTES, LONGEST_SCALAR, parse_message, record_length

LARGEST_RECORD = 32 << 20
SEARCHED_BYTES = 256 << 20  # of long records, from the newest back; an event file can hold many gigabytes
# A file says what type its content has, but only what the content begins with is believed.
_TYPES = {b"RIFF": "audio/wav", b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif"}
# Field numbers in summary.proto and tensor.proto.
_IMAGE, _AUDIO, _ENCODED, _STRINGS = 4, 6, 4, 8


class Sample(NamedTuple):
    tag: str
    step: int
    type: str  # a media type
    data: bytes


def newest_samples(files: Iterable[BinaryIO], budget: int = SEARCHED_BYTES) -> list[Sample]:
    """For each tag, the sample written last, even if a resume went back in steps. `files` come newest first."""
    newest: dict[tuple[str, str], Sample] = {}
    for file in files:
        for start, length in reversed(list(_long_records(file))):
            if (budget := budget - length) < 0:
                return list(newest.values())
            file.seek(start)
            for sample in _samples(file.read(length)):
                newest.setdefault((sample.tag, sample.type), sample)
    return list(newest.values())


def _long_records(file: BinaryIO) -> Iterator[tuple[int, int]]:
    """Where each begins and its length, up to the first record that is damaged or half written."""
    size, offset = file.seek(0, io.SEEK_END), 0
    while True:
        file.seek(offset)
        start, length = offset + HEADER_BYTES, record_length(file.read(HEADER_BYTES))
        if length is None or (offset := start + length + FOOTER_BYTES) > size:
            return
        if LONGEST_SCALAR < length <= LARGEST_RECORD:
            yield start, length


def _samples(record: bytes) -> Iterator[Sample]:
    event = parse_message("Event", record)
    for value in event.summary.value if event else ():
        contents = [each for holder in _unread_fields(value, _IMAGE, _AUDIO) for each in _encoded(holder)]
        for data in (*contents, *_unread_fields(value.tensor, _STRINGS)):
            if kind := next((kind for start, kind in _TYPES.items() if data.startswith(start)), None):
                yield Sample(value.tag.decode(errors="replace"), event.step, kind, data)


def _encoded(image_or_audio: bytes) -> list[bytes]:
    from google.protobuf.empty_pb2 import Empty
    from google.protobuf.message import DecodeError

    try:
        return _unread_fields(Empty.FromString(image_or_audio), _ENCODED)
    except DecodeError:
        return []


def _unread_fields(message: Any, *numbers: int) -> list[bytes]:
    """The messages that scalars are read with leave media out, but keep the fields that they do not know."""
    from google.protobuf.unknown_fields import UnknownFieldSet

    fields: Any = UnknownFieldSet(message)
    return [field.data for field in fields if field.field_number in numbers and isinstance(field.data, bytes)]
