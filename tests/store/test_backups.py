import gc
import json
import threading

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection, connections
from django.urls import reverse

from accounts import audit
from accounts.models import User
from accounts.signup import create_user
from checklists.models import Assessment
from scoring.cases.single import score_case
from scoring.panel.frozen import freeze
from tests.sites import postgres_database
from tests.store.archives import altered, contents, manifest_of
from tests.store.facts import ARCHIVE, RECORDED, facts
from tests.support import run_weighin
from voting.kinds import sheet_of
from voting.models import Result
from voting.rounds.pooling import counted_ballots
from weighin.store import backup, schema

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def _own_data_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path


@pytest.fixture(autouse=True)
def _alone():
    """Threads of earlier tests leave connections open, and `restore` refuses a database that is in use."""
    own = connections["default"]
    for other in [each for each in gc.get_objects() if type(each) is type(own) and each is not own]:
        if other.connection:
            other.connection.close()


def add_user(name="new"):
    return create_user(name=name, email=f"{name}@example.org", password=None)


def test_the_populated_store_opens_with_the_same_scores_ballots_and_results(
    weighin, settings, client, tmp_path
):
    recorded = json.loads(RECORDED.read_text())
    bearer = {"Authorization": f"Bearer weighin_{recorded.pop('token')}"}
    # On the way from SQLite to PostgreSQL, the archive's files are in place already.
    name, content = next(entry for entry in contents(ARCHIVE).items() if entry[0].startswith("files/"))
    default_storage.save(name.removeprefix("files/"), ContentFile(content))

    restored = weighin("restore", ARCHIVE)

    assert restored.status == 0, restored.err
    settings.SECRET_KEY = (tmp_path / "secret-key").read_text()
    assert facts() == recorded
    assert all(each["count"] for each in recorded.values())
    for saved in Assessment.objects.prefetch_related("scorecard"):
        assert score_case(saved.scorecard.program, saved.answers).total == saved.total
    for result in Result.objects.filter(round__kind="swing"):
        voices = [ballot.voice for ballot in counted_ballots(result.round)]
        again = freeze(sheet_of(result.round).tally(voices, named=False)[0])
        assert [row["points"] for row in again["items"]] == [row["points"] for row in result.figures["items"]]
    assert client.get(reverse("api:list_runs"), headers=bearer).status_code == 200
    assert add_user().pk == User.objects.count()
    assert (audit.verify().faults, audit.verify().events) == ([], recorded["events"]["count"] + 1)


def test_a_store_goes_to_postgresql_and_back_unchanged(weighin, settings, tmp_path):
    there, back = tmp_path / "there.zip", tmp_path / "back.zip"
    with postgres_database() as url:
        env = {"WEIGHIN_DATA_DIR": str(tmp_path / "other"), "DATABASE_URL": url}
        for command in (("restore", ARCHIVE), ("backup", "-o", there)):
            done = run_weighin(*command, env=env)
            assert done.returncode == 0, done.stderr

    assert weighin("restore", there).status == weighin("backup", "-o", back).status == 0

    assert contents(there) == contents(back)
    if manifest_of(ARCHIVE)["migrations"] == manifest_of(there)["migrations"]:
        assert contents(ARCHIVE) == contents(there)
    settings.SECRET_KEY = (tmp_path / "secret-key").read_text()
    assert "intact" in weighin("verify-trail").out


def test_data_is_replaced_only_when_asked_and_an_older_archive_comes_forward(weighin, tmp_path):
    add_user("earlier")
    default_storage.save("runs/earlier", ContentFile(b"earlier"))
    assert weighin("migrate", "django_tasks_database", "0016", "--skip-checks").status == 0
    weighin("backup", "-o", older := tmp_path / "older.zip")
    assert schema.is_behind()
    add_user("later")
    default_storage.save("runs/later", ContentFile(b"later"))

    assert "--replace" in weighin("restore", older).err
    assert User.objects.count() == 2
    assert weighin("restore", older, "--replace").status == 0

    assert not schema.is_behind()
    assert ([user.name for user in User.objects.all()], *backup.stored_files()) == (
        ["earlier"],
        "runs/earlier",
    )
    [kept] = map(contents, (tmp_path / "backups").iterdir())
    assert (len(kept["tables/accounts.user.jsonl"]), kept["files/runs/later"]) == (2, b"later")


def test_a_damaged_or_newer_archive_is_refused_and_nothing_changes(weighin, tmp_path):
    add_user()
    whole, manifest, bad = ARCHIVE.read_bytes(), manifest_of(ARCHIVE), tmp_path / "bad.zip"
    middle = len(whole) // 2

    def refusal():
        return weighin("restore", bad, "--replace").err

    for content in (b"", whole[:middle], whole[:middle] + bytes(200) + whole[middle + 200 :]):
        bad.write_bytes(content)
        assert "damaged" in refusal()
    users = "tables/accounts.user.jsonl"
    for entries in ({users: None}, {users: ""}, {"files/../outside": "x"}, {"manifest.json": "[]"}):
        altered(ARCHIVE, bad, entries)
        assert "damaged" in refusal()
    for change in ({"format": "weighin-backup/2"}, {"migrations": [["voting", "9999_later"]]}):
        altered(ARCHIVE, bad, {"manifest.json": json.dumps(manifest | change)})
        assert "newer release" in refusal()
    assert User.objects.count() == 1


def test_a_backup_overwrites_only_an_earlier_backup(weighin, settings, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("notes")
    settings.MEDIA_ROOT.mkdir()

    assert "not an earlier backup" in weighin("backup", "-o", notes).err
    assert "another folder" in weighin("backup", "-o", settings.MEDIA_ROOT / "site.zip").err
    assert [weighin("backup", "-o", tmp_path / "site.zip").status for _ in range(2)] == [0, 0]
    assert (notes.read_text(), (tmp_path / "site.zip").stat().st_mode & 0o077) == ("notes", 0)


def test_a_backup_shows_one_moment_while_the_site_writes(weighin, monkeypatch, tmp_path):
    default_storage.save("data-sets/before", ContentFile(b"with the case"))
    add_file, add_table = backup._add_file, backup._add_table

    def elsewhere(name):
        thread = threading.Thread(target=lambda: (add_user(name), connection.close()))
        thread.start()
        thread.join()

    def erase_first(archive, name):
        if name == "data-sets/before":
            default_storage.save("data-sets/after", ContentFile(b"without it"))
            elsewhere("eraser")
            default_storage.delete(name)
        add_file(archive, name)

    def write_first(archive, model):
        if model.__name__ in ("User", "AuditEvent"):
            elsewhere(model.__name__)
        return add_table(archive, model)

    monkeypatch.setattr(backup, "_add_file", erase_first)
    monkeypatch.setattr(backup, "_add_table", write_first)

    weighin("backup", "-o", tmp_path / "site.zip")

    assert User.objects.count() == 3
    assert {name: len(held) for name, held in contents(tmp_path / "site.zip").items() if held} == {
        "files/data-sets/after": len(b"without it"),
        "tables/accounts.user.jsonl": 1,
        "tables/accounts.auditevent.jsonl": 1,
    }
