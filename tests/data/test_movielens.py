"""Every archive here is made up, and every download is from a server that the test starts."""

import hashlib
import socket
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import askwise
from askwise import InputError
from askwise.data import download
from askwise.data.movielens_files import RELEASES, read_items, read_people

TITLE = '"Été, (1066): A Film (1999)'
FILES = {
    "u.data": "1\t7\t4\t900\n2\t8\t1\t901\n",
    "u.user": "1|25|F|artist|81234\n2|56|M|writer|K1A0A\n",
    "u.item": f"7|{TITLE} |01-Jan-2000||link|0|1{'|0' * 16}|1\n8|unknown||||1{'|0' * 18}\n",
    "ratings.dat": "1::7::4::900\n2::8::1::901\n",
    "users.dat": "1::F::25::2::81234-567\n2::M::56::20::K1A0A\n",
    "movies.dat": f"7::{TITLE}::Action|Western\n8::unknown::(no genres listed)\n",
    "ratings.csv": "userId,movieId,rating,timestamp\r\n1,7,4.0,900\r\n2,8,1.0,901\r\n",
    "movies.csv": f'movieId,title,genres\r\n7,""{TITLE}",Action|Western\r\n8,unknown,(no genres listed)\r\n',
}


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder with an archive of each release, whose checksums stand in for the publisher's."""
    (folder := tmp_path / "site").mkdir()
    for name, release in RELEASES.items():
        with zipfile.ZipFile(path := folder / f"ml-{name}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for file in release.files():
                archive.writestr(f"{release.folder}/{file}", FILES[file].encode(release.encoding))
        md5 = hashlib.md5(path.read_bytes()).hexdigest()
        monkeypatch.setitem(RELEASES, name, release._replace(md5=md5, size=2))
    return folder


@pytest.fixture
def movielens(site, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield partial(askwise.movielens, url=f"http://127.0.0.1:{server.server_port}/")
        server.shutdown()


@pytest.mark.parametrize("name", RELEASES)
def test_each_release(name, movielens):
    ratings, people, items = movielens(name)
    assert ratings.columns == ["person", "item", "rating", "timestamp"]
    assert ratings.rows() == [(1, 7, 4, 900), (2, 8, 1, 901)]
    assert items.columns == ["item", "title", "year", "genres"]
    assert items.rows() == [(7, TITLE, 1999, "Action|Western"), (8, "unknown", None, None)]
    if name in ("100k", "1m"):
        assert people.columns == ["person", "age", "sex", "occupation", "zone"]
        assert people.rows() == [(1, 25, "F", "artist", "zone 8"), (2, 56, "M", "writer", None)]
    else:
        assert people is None


def test_downloads_once_and_states_the_terms(movielens, site, tmp_path, caplog):
    movielens()
    (site / "ml-100k.zip").unlink()
    assert movielens().ratings.height == 2
    assert [path.name for path in (tmp_path / "cache" / "askwise").iterdir()] == ["ml-100k.zip"]
    assert ["research use" in message for message in caplog.messages] == [True]


@pytest.mark.parametrize("inner", ["", "ml-10M100K"])
def test_unpacked_files(inner, movielens, site, tmp_path, caplog):
    with zipfile.ZipFile(site / "ml-10m.zip") as archive:
        archive.extractall(tmp_path)
    ratings = tmp_path / "ml-10M100K" / "ratings.dat"
    assert movielens("10m", tmp_path / inner).ratings.height == 2
    assert not caplog.messages
    ratings.write_text("1::7::4.5::900\n")
    assert movielens("10m", tmp_path / inner).ratings["rating"].to_list() == [4.5]
    assert "where MovieLens 10m has 2" in caplog.text
    ratings.write_text("1::7::4::900\n1::8\n")
    with pytest.raises(InputError, match=r"ratings\.dat, line 2: '1::8'"):
        movielens("10m", tmp_path / inner)


def test_a_failed_download_keeps_nothing(movielens, site, tmp_path, monkeypatch):
    def refused(message, name, **options):
        with pytest.raises(InputError, match=message):
            movielens(name, tmp_path / "kept", **options)
        assert not list((tmp_path / "kept").iterdir())

    (site / "ml-1m.zip").write_text("<html>")
    refused("checksum", "1m")
    (site / "ml-1m.zip").unlink()
    refused("cannot be downloaded: File not found", "1m")
    monkeypatch.setattr(download, "MOST_BYTES", 100)
    refused("has over 100 bytes", "10m")
    monkeypatch.setattr(download, "TIMEOUT", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        refused("timed out", "10m", url=f"http://127.0.0.1:{silent.getsockname()[1]}")


def test_a_damaged_archive_is_refused_and_left(movielens, write):
    path = write("half", "ml-100k.zip")
    with pytest.raises(InputError, match=r"checksum\. Delete it"):
        movielens(folder=path.parent)
    assert path.read_text() == "half"


def test_bad_options(movielens, write):
    with pytest.raises(InputError, match="Choose among '100k'"):
        movielens("../1m")
    with pytest.raises(InputError, match="Name another folder"):
        movielens(folder=write(""))


def test_public_100k(shared, movielens):
    ratings, people, items = movielens("100k", shared / "ml-100k")
    assert (ratings.height, people.height, items.height) == (100_000, 943, 1682)
    assert (items["year"].null_count(), people["occupation"].n_unique()) == (1, 21)
    assert "100,000 numeric responses of 943 people" in repr(askwise.read(ratings))


def test_public_1m(shared):
    people, items = read_people(shared / "ml-1m", "1m"), read_items(shared / "ml-1m", "1m")
    assert (people.height, people["occupation"].n_unique(), people["zone"].n_unique()) == (6040, 21, 10)
    assert (items.height, items["year"].min(), items["year"].max()) == (3883, 1919, 2000)
