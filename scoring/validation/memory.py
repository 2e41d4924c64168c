"""How a card remembers cases without holding them, so that none counts twice.

Each case is hashed to one of 2,048 buckets and to a sign, and only each bucket's sum is kept: a count
sketch (Charikar, Chen and Farach-Colton, 2002). The product of two sketches estimates how many cases the
sets share, whatever their order. Its noise is about 2% of √(one size × the other), so an overlap too small
to detect is also too small to flatter a figure. Outcomes are never hashed.
"""

import base64
import binascii
import hashlib
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from scoring.card import Card
from scoring.card.base import fold
from scoring.card.evidence import Seen
from scoring.errors import BadInput
from scoring.numbers import Floats
from scoring.program import Program, compile_card
from scoring.program.fields import fields_of
from scoring.stats.patterns import Hashes, hash_rows, scramble, sum_by
from scoring.validation.study import Mask, Study, needed_items, sort_rows

Answer = Literal["yes", "possibly", "no"]

BUCKETS = 2048
# An overlap must stand this many standard errors above chance: a false match once in 30,000 tries.
_CLEAR = 4


@dataclass(frozen=True)
class Recognition:
    """Whether a card has met these cases before."""

    answer: Answer
    # Roughly how many of them, where that can be told.
    cases: int | None
    # The earliest set that moved the points, or was shown to the panel, and may hold some of them.
    first: Seen | None


class Fingerprint:
    """The usable rows of a study, ready to be remembered or to be compared with what a card remembers."""

    def __init__(self, program: Program, study: Study, used: Mask) -> None:
        self.program, self.study, self.used = program, study, used
        self.cases = int(used.sum())
        self._marks: dict[tuple[str, ...], Hashes] = {}

    def record(
        self,
        card: Card,
        shaped: Literal["points", "link", "panel"],
        points_before: Mapping[str, Sequence[float]] | None = None,
        spread_before: Mapping[str, float] | None = None,
    ) -> tuple[Seen, ...]:
        """All that `card` has seen, with these cases added."""
        needed = needed_items(compile_card(card))
        fields = tuple(sorted(field.name for item in needed for field in fields_of(item)))
        marks = self.marks(fields)
        new = Seen(
            shaped=shaped,
            cases=self.cases,
            fields=fields,
            form=self._form(fields),
            digest=_digest(marks),
            answers=_packed(_sketch(marks)),
            references="" if self._references is None else _packed(_sketch(self._references)),
            both="" if self._references is None else _packed(_sketch(marks ^ self._references)),
            points_before={key: tuple(points) for key, points in (points_before or {}).items()},
            spread_before=dict(spread_before or {}),
        )
        earlier = card.evidence.seen
        repeated = any(each.digest == new.digest and each.shaped in (shaped, "points") for each in earlier)
        return earlier if repeated else (*earlier, new)

    def recognise(self) -> Recognition:
        met = [(each, *self._compare(each)) for each in self.program.card.evidence.seen]
        answers = {answer for _, answer, _ in met}
        return Recognition(
            "yes" if "yes" in answers else "possibly" if "possibly" in answers else "no",
            max((cases for _, answer, cases in met if answer == "yes"), default=None),
            next((each for each, answer, _ in met if answer != "no" and each.shaped != "link"), None),
        )

    def marks(self, fields: tuple[str, ...]) -> Hashes:
        """A hash of each case's answers."""
        if fields not in self._marks:
            self._marks[fields] = hash_rows(map(self._column, fields), self.cases)
        return self._marks[fields]

    def _column(self, name: str) -> NDArray[Any]:
        values = self.study.answers[name][self.used]
        match self.program.fields[name].kind:
            case "text":
                return _hash_texts(values)
            case "number":
                return np.nan_to_num(np.round(values, 6), nan=-1e300)
        return values

    def _form(self, fields: Iterable[str]) -> int:
        forms = [
            (self.program.fields[name].kind, *(o.code for o in self.program.fields[name].options))
            for name in fields
        ]
        return zlib.crc32("\n".join("\t".join(form) for form in forms).encode())

    @cached_property
    def _references(self) -> Hashes | None:
        if self.study.ids is None:
            return None
        ids = self.study.ids[self.used]
        return _hash_texts(ids) if all(each not in (None, "") for each in ids) else None

    def _compare(self, seen: Seen) -> tuple[Answer, int]:
        most = min(seen.cases, self.cases)
        noise = (seen.cases * self.cases / BUCKETS) ** 0.5

        def shared(sketch: str, marks: Hashes) -> int:
            own, kept = _sketch(marks), _unpacked(sketch)
            # A sketch is stored without its scale, but its length is close to √cases.
            cosine = own @ kept / (np.sqrt((own @ own) * (kept @ kept)) or 1)
            return round(min(cosine * (seen.cases * self.cases) ** 0.5, most))

        by_reference = None
        if seen.references and self._references is not None:
            by_reference = shared(seen.references, self._references)
        if not set(seen.fields) <= set(self.program.fields) or self._form(seen.fields) != seen.form:
            # The questions have changed since, so the answers cannot be compared.
            if by_reference is None:
                return "possibly", 0
            return "yes" if by_reference > _CLEAR * noise else "no", by_reference

        marks = self.marks(seen.fields)
        by_answers = shared(seen.answers, marks)
        # Different people give the same answers too. No more can by chance than repeat within this file.
        repeats = np.unique(marks, return_counts=True)[1]
        alike = min(repeats[repeats > 1].sum() / self.cases * seen.cases, most)
        if by_answers > alike + _CLEAR * noise:
            return "yes", by_answers
        if seen.both and self._references is not None:
            # Two files may number different people alike, and some of those will answer alike by chance.
            by_chance = (by_reference or 0) * ((repeats / self.cases) ** 2).sum()
            by_both = shared(seen.both, marks ^ self._references)
            return "yes" if by_both > by_chance + _CLEAR * noise else "no", by_both
        if self.cases >= seen.cases and seen.digest in map(
            _digest, (marks[: seen.cases], marks[-seen.cases :])
        ):
            return "yes", seen.cases
        one_may_hold_the_other = self.cases != seen.cases and by_answers > max(
            most - 3 * noise, _CLEAR * noise
        )
        return "possibly" if one_may_hold_the_other else "no", 0


def remember(card: Card, study: Study, *, first: bool = True) -> tuple[Seen, ...]:
    """The `evidence.seen` of a card that these cases made (`first`), or to which they gave only its link."""
    return _fingerprint(card, study).record(card, "points" if first else "link")


def recognise(card: Card, study: Study) -> Recognition:
    return _fingerprint(card, study).recognise()


def _fingerprint(card: Card, study: Study) -> Fingerprint:
    program = compile_card(card)
    return Fingerprint(program, study, sort_rows(program, study)[0])


def _hash_texts(texts: Iterable[Any]) -> Hashes:
    digests = (
        hashlib.blake2b(fold(str(each)).encode(errors="replace"), digest_size=8).digest() for each in texts
    )
    return np.frombuffer(b"".join(digests), dtype="<u8").astype(np.uint64)


def _digest(marks: Hashes) -> str:
    return f"{int(scramble(marks).sum()):016x}"


def _sketch(marks: Hashes) -> Floats:
    ordered = np.sort(marks)
    # Cases with the same answers are numbered, so that two of them count as two.
    repeat = (np.arange(len(ordered)) - np.searchsorted(ordered, ordered)).astype(np.uint64)
    bits = scramble(ordered ^ scramble(repeat))
    signs = 1 - 2.0 * (bits >> np.uint64(63))
    return sum_by((bits % np.uint64(BUCKETS)).astype(np.intp), signs, BUCKETS)


def _packed(sketch: Floats) -> str:
    levels = np.clip(np.rint(sketch / max(sketch.std() / 2, 1)), -7, 7).astype(np.int8)
    return base64.b64encode(zlib.compress(levels.tobytes(), 9)).decode()


def _unpacked(text: str) -> Floats:
    try:
        levels = zlib.decompressobj().decompress(base64.b64decode(text), BUCKETS)
    except (zlib.error, binascii.Error):
        levels = b""
    if len(levels) != BUCKETS:
        raise BadInput(
            "The card's record of the cases it has seen is damaged. Use an unedited copy of the card."
        )
    return np.frombuffer(levels, dtype=np.int8).astype(float)
