import errno

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from weighin.store.backup import stored_files


def test_a_file_that_fills_the_disk_leaves_no_part_behind():
    class Filling(ContentFile):
        def chunks(self):
            yield b"some cases"
            raise OSError(errno.ENOSPC, "No space")

    default_storage.save("uploads/whole", ContentFile(b"cases"))
    with pytest.raises(OSError, match="No space"):
        default_storage.save("uploads/part", Filling(b""))

    assert list(stored_files()) == ["uploads/whole"]
