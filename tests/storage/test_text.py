import pytest

from plyforge.storage.text import HEAD_BYTES, decode, wide_encoding

GAME = '[White "Zoë"]\n1. e4 e5 *\n'


@pytest.mark.parametrize("text", ["Zoë", "O’Kelly – Réti", "½-½", "{wait…}", "a prize of €5"])
def test_a_few_western_words(text):
    assert decode(text.encode("cp1252")) == text


def test_a_byte_that_windows_leaves_undefined_is_kept():
    assert decode(b"H\x81bner") == "H\x81bner"


def test_text_that_is_damaged_in_every_likely_encoding_keeps_the_rest():
    assert decode("炮二平五".encode("gbk")[:-1], ["gb18030"]) == "炮二平\ufffd"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("text", [GAME, GAME * 100, " " * (HEAD_BYTES // 2 - 2) + "😀😀", "e4"])
def test_wide_encodings_are_known_from_the_start_of_a_file(text, encoding):
    content = text.encode(encoding)
    assert content.decode(wide_encoding(content)) == text


@pytest.mark.parametrize("content", [b"", GAME.encode(), GAME.encode() + bytes(40), "炮二平五".encode("gbk")])
def test_other_files_are_not_wide(content):
    assert wide_encoding(content) is None
