"""The framing and the messages of an event file: a length, its checksum, an Event, and another checksum."""

from __future__ import annotations

import math
import struct
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from ttslog.trainers.tensorboard import Scalar

HEADER_BYTES = 12
FOOTER_BYTES = 4
_LENGTH_BYTES = 4  # of the eight; a protobuf message cannot be longer
LARGEST_READ = 1 << 16  # a longer record is audio, an image or a graph
LONGEST_SCALAR = 160
_TENSOR_TYPES = {1: "<f4", 2: "<f8", 3: "<i4", 9: "<i8", 19: "<f2"}

# The few fields that are read, as in TensorBoard's event.proto, summary.proto and tensor.proto. "*" repeats.
_MESSAGES = {
    "Event": {"wall_time": (1, "double"), "step": (2, "int64"), "summary": (5, "Summary")},
    "Summary": {"value": (1, "*Value")},
    "Value": {"tag": (1, "bytes"), "simple_value": (2, "float"), "tensor": (8, "Tensor"), "metadata": (9, "Metadata")},
    "Metadata": {"plugin_data": (1, "Plugin")},
    "Plugin": {"plugin_name": (1, "bytes")},
    "Tensor": {
        "dtype": (1, "int32"),
        "tensor_content": (4, "bytes"),
        "float_val": (5, "*float"),
        "double_val": (6, "*double"),
        "int_val": (7, "*int32"),
        "int64_val": (10, "*int64"),
    },
    # Messages that are joined end to end merge. Read with these, many events become one that holds their columns.
    "Columns": {"wall_time": (1, "*double"), "step": (2, "*int64"), "summary": (5, "MergedSummary")},
    "MergedSummary": {"value": (1, "MergedValue")},
    "MergedValue": {"tag": (1, "*bytes"), "simple_value": (2, "*float")},
    "Summaries": {"summary": (5, "*bytes")},
}


class Batch(NamedTuple):
    scalars: list[Scalar]
    length: int  # where the next record begins, which is past the data if a long one is being skipped
    damaged: bool  # what lies there is no record


@cache
def _classes() -> dict[str, Any]:
    """Built on first use: importing protobuf takes longer than reading most text logs."""
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    kinds = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="events.proto")
    for message_name, fields in _MESSAGES.items():
        message = file.message_type.add(name=message_name)
        for name, (number, kind) in fields.items():
            label = kinds.LABEL_REPEATED if kind.startswith("*") else kinds.LABEL_OPTIONAL
            field, kind = message.field.add(name=name, number=number, label=label), kind.lstrip("*")
            if kind in _MESSAGES:
                field.type, field.type_name = kinds.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = getattr(kinds, f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return {name: message_factory.GetMessageClass(pool.FindMessageTypeByName(name)) for name in _MESSAGES}


@cache
def _remainders() -> list[int]:
    table = list(range(256))
    for _ in range(8):
        table = [crc >> 1 ^ 0x82F63B78 * (crc & 1) for crc in table]
    return table


def masked_checksum(data: bytes) -> bytes:
    """CRC-32C. In Python it is quick enough for headers only, which is what keeps the framing safe."""
    crc, remainders = 0xFFFFFFFF, _remainders()
    for byte in data:
        crc = crc >> 8 ^ remainders[crc & 0xFF ^ byte]
    crc ^= 0xFFFFFFFF
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def is_event_file(head: bytes) -> bool:
    return masked_checksum(head[:8]) == head[8:HEADER_BYTES]


@lru_cache(4096)
def record_length(header: bytes) -> int | None:
    """None if the header is damaged or cut short."""
    if not is_event_file(header) or any(header[_LENGTH_BYTES:8]):
        return None
    return int.from_bytes(header[:8], "little")


class RecordReader:
    def __init__(self) -> None:
        self._plugins: dict[bytes, bytes] = {}  # only a tag's first value has to name its plugin

    def read(self, data: bytes) -> Batch:
        """`data` begins at a record. A half-written last one is left for the next call."""
        scalars: list[Scalar] = []
        short: list[bytes] = []
        offset, size, damaged = 0, len(data), False
        while (start := offset + HEADER_BYTES) <= size:
            length = record_length(data[offset:start])
            if length is None:
                damaged = bool(data[start - 1 :].strip(b"\0"))
                break
            end = start + length + FOOTER_BYTES
            if length <= LARGEST_READ:
                # Network disks show a new length before the new bytes, which read as zeros until then.
                if end > size or (not data[end - 1] and _is_cut(data, start, end)):
                    break
                if length <= LONGEST_SCALAR:
                    short.append(data[start : start + length])
                else:
                    scalars += [*self._together(short), *self._one_by_one([data[start : start + length]])]
                    short = []
            offset = end
        scalars += self._together(short)
        return Batch(scalars, offset, damaged)

    def _together(self, events: list[bytes]) -> Iterable[Scalar]:
        """Three times as fast, where every event is one plain scalar, as nearly all are."""
        joined = b"".join(events)
        merged, summaries = parse_message("Columns", joined), parse_message("Summaries", joined)
        if merged and summaries:
            values = merged.summary.value
            columns = merged.wall_time, merged.step, values.tag, values.simple_value
            if {len(summaries.summary), *map(len, columns)} == {len(events)}:
                return zip(*(column[:] for column in columns), strict=True)
        return self._one_by_one(events)

    def _one_by_one(self, events: list[bytes]) -> Iterator[Scalar]:
        for data in events:
            event = parse_message("Event", data)
            for value in event.summary.value if event else ():
                if (number := value.simple_value or self._zero_or_tensor(value)) is not None:
                    yield event.wall_time or math.nan, event.step, value.tag, number

    def _zero_or_tensor(self, value: Any) -> float | None:
        if value.HasField("simple_value"):
            return 0.0
        plugin = self._plugins.setdefault(value.tag, value.metadata.plugin_data.plugin_name)
        tensor = value.tensor
        if plugin not in (b"scalars", b"") or tensor.dtype not in _TENSOR_TYPES:
            return None
        kind = np.dtype(_TENSOR_TYPES[tensor.dtype])
        if len(tensor.tensor_content) == kind.itemsize:
            return float(np.frombuffer(tensor.tensor_content, kind)[0])
        numbers = tensor.float_val or tensor.double_val or tensor.int_val or tensor.int64_val
        return float(numbers[0]) if len(numbers) == 1 else None


def _is_cut(data: bytes, start: int, end: int) -> bool:
    nothing_follows = not any(data[end : end + HEADER_BYTES])
    return nothing_follows and masked_checksum(data[start : end - FOOTER_BYTES]) != data[end - FOOTER_BYTES : end]


def parse_message(message: str, data: bytes) -> Any:
    """None if the data is no such message."""
    from google.protobuf.message import DecodeError

    parsed = _classes()[message]()
    try:
        parsed.ParseFromString(data)
    except DecodeError:
        return None
    return parsed
