import io
import random

from support.event_files import OPENING, event, field, record, scalar
from support.media import audio, image, png, tensor_image, wav
from ttslog.media import newest_samples


def found(*files, **options):
    return {each.tag: (each.step, each.type, each.data) for each in newest_samples(map(io.BytesIO, files), **options)}


def test_each_tag_gives_what_was_written_last_even_after_a_resume_went_back():
    older = OPENING + audio(0, "truth", wav("truth")) + audio(900, "voice", wav("ruined")) + scalar(900, "loss", 1)
    newer = OPENING + audio(500, "voice", wav("early")) + audio(600, "voice", wav("late", 100_000))
    assert found(newer + image(600, "align", png("a")) + tensor_image(601, "tf2", png("b")), older) == {
        "truth": (0, "audio/wav", wav("truth")),
        "voice": (600, "audio/wav", wav("late", 100_000)),
        "align": (600, "image/png", png("a")),
        "tf2": (601, "image/png", png("b")),
    }


def test_a_half_written_record_is_never_taken():
    whole, last = OPENING + audio(1, "voice", wav("whole")), audio(2, "voice", wav("half"))
    for cut in range(len(last)):
        assert found(whole + last[:cut]) == {"voice": (1, "audio/wav", wav("whole"))}


def test_only_known_kinds_of_content_are_taken():
    svg = image(1, "svg", b"<svg onload=alert(1)>".ljust(300))
    broken = event(1, "broken", field(4, b"\xff" * 300)) + record(b"\xff" * 300)
    assert list(found(OPENING + image(0, "fine", png("a")) + svg + broken)) == ["fine"]


def test_the_search_goes_back_only_so_far():
    records = b"".join(audio(step, f"clip {step}", wav("a", 1000)) for step in range(10))
    assert list(found(records, budget=3500)) == ["clip 9", "clip 8", "clip 7"]


def test_damage_anywhere_loses_nothing_before_it():
    start, rest = OPENING + image(1, "first", png("a")), audio(2, "voice", wav("b")) + image(3, "align", png("c"))
    chance = random.Random(0)
    for _ in range(300):
        damaged = bytearray(rest)
        damaged[chance.randrange(len(rest))] = chance.randrange(256)
        assert found(start + damaged)["first"] == (1, "image/png", png("a"))
