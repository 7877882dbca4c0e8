import pytest

from ttslog.events import UnreadableError
from ttswatch.preferences import Preferences, load_preferences, preferences_file


def load(text, encoding="utf-8"):
    preferences_file().parent.mkdir(parents=True, exist_ok=True)
    preferences_file().write_text(text, encoding)
    return load_preferences()


def test_no_file_gives_the_defaults():
    assert load_preferences() == Preferences()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_values_are_read(encoding):
    text = 'theme = "light"\npinned = ["loss_kl"]\nbell = false\non_alert = "say hi"\n'
    assert load(text, encoding) == Preferences(theme="light", pinned=("loss_kl",), bell=False, on_alert="say hi")


@pytest.mark.parametrize(
    ("mistake", "said"),
    [
        ('notify = "ntfy://SECRET"', "line 3: notify must be a list of strings"),
        ("notify = [ntfy://SECRET]", "line 3, column 11: this is not valid TOML"),
        ('notify = ["ntfy://SECRET"', "line 3: this is not valid TOML"),
        ('"ntfy://SECRET" = true', "line 3: unknown key; known are theme"),
        ('them = "SECRET"', "line 3: unknown key; did you mean theme?"),
        ('[notify]\nurl = "SECRET"', "line 3: notify must be"),
        ('theme = "SECRET"', 'line 3: theme must be "auto" or "dark" or "light"'),
        ("smoothing = true", "line 3: smoothing must be a whole number"),
        ("smoothing = 9", "line 3: smoothing must be a whole number"),
    ],
)
def test_a_mistake_names_its_line_and_quotes_no_value(mistake, said):
    with pytest.raises(UnreadableError) as raised:
        load(f"# theme = 1\nbell = true\n{mistake}\n")
    assert str(raised.value).startswith(f"{preferences_file()}, {said}")
    assert "SECRET" not in str(raised.value)
