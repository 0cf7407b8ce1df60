from pathlib import PurePosixPath, PureWindowsPath

import pytest

from plyforge import PlyforgeError
from plyforge.storage.database import Database, is_sqlite, sqlite_uri

pytestmark = pytest.mark.filterwarnings("ignore:.*as_uri:DeprecationWarning")  # of pure paths, which only tests give


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PurePosixPath("/books/why?#1.book"), "file:///books/why%3F%231.book"),
        (PureWindowsPath(r"C:\my books\a.book"), "file:///C:/my%20books/a.book"),
        (PureWindowsPath(r"\\server\share\a.book"), "file:////server/share/a.book"),
    ],
)
def test_a_uri_has_no_host(path, uri):
    assert sqlite_uri(path, "rw") == f"{uri}?mode=rw"


def test_a_transaction_within_another_is_undone_with_it(tmp_path):
    path = tmp_path / "new" / "50% of #1"
    database = Database("table", path, path, create=True)
    database.run("CREATE TABLE numbers (number)")
    with pytest.raises(KeyboardInterrupt), database.transaction():
        with database.transaction():
            database.run("INSERT INTO numbers VALUES (?)", 1)
        raise KeyboardInterrupt
    assert database.one("SELECT count(*) FROM numbers") == 0
    database.close()
    assert is_sqlite(path)


def test_faults_name_the_kind_of_file(tmp_path):
    path = tmp_path / "notes"
    with pytest.raises(PlyforgeError, match="Cannot open the table"):
        Database("table", path, path, create=False)
    path.write_text("my notes " * 200)
    database = Database("table", path, path, create=False)
    with pytest.raises(PlyforgeError, match="no Plyforge table"):
        database.run("SELECT * FROM sqlite_master")
    database.close()
    assert not is_sqlite(path)
