"""What an estimate's figures mean, in plain words, and what to do next."""

from scoring.derivation.notes import in_units
from scoring.validation.document import counted, listed, percent
from scoring.validation.study import Result
from scoring.validation.verdicts import finding, flagged_subgroups, worst_tone

ENOUGH_CASES = 100


def amount(value: float, result: Result) -> str:
    return f"{in_units(value)} {result['unit']}".strip()


def left_out_cautions(result: Result) -> list[str]:
    lost = result["left_out"]
    words = f"{counted(lost['lost'], 'row')} ({percent(lost['share'])}) could not be used."
    return [f"{words} The figures may not hold for such cases."] * lost["serious"]


def verdict_on(findings: list[Result]) -> Result:
    return {"tone": worst_tone(findings), "text": " ".join(each["text"] for each in findings[:2])}


def judge(result: Result) -> Result:
    cautions = left_out_cautions(result)
    findings = [finding("left_out", "poor", "Many rows left out", words) for words in cautions]
    findings += [_accuracy(result), _calibration(result), _coverage(result), *_limits(result)]
    tones = {each["topic"]: each["tone"] for each in findings}
    if "left_out" in tones:
        step = "check", "Find out why so many rows could not be used. Then run this again."
    elif tones.get("drift"):
        step = "recalibrate", "Find out what changed. Then recalibrate on recent cases only."
    elif result["held_out"] or result["apparent"]:
        step = "collect", "Keep recording outcomes, and validate again on new cases."
    elif tones["calibration"] != "good" or tones["coverage"] != "good":
        step = "link", "Recalibrate to correct the estimates and their interval."
    elif tones["accuracy"] == "poor":
        step = "recalibrate", "Recalibrate, to see whether other points would do better."
    else:
        step = "keep", "Keep the card as it is, and validate it again as new outcomes arrive."
    next_step = {"action": step[0], "text": step[1]}
    return {
        "findings": findings,
        "verdict": verdict_on(findings),
        "next_step": next_step,
        "cautions": cautions,
    }


def _accuracy(result: Result) -> Result:
    guess = result["guess"]
    words = (
        f"On average an estimate was off by {amount(result['mae'], result)}. Giving every case the middle "
        f"outcome would be off by {amount(guess['mae'], result)}."
    )
    if guess["saved_ci"][0] <= 0:
        return finding("accuracy", "poor", "Not shown to beat guessing", words)
    if guess["saved"] < 0.15 * guess["mae"]:
        return finding("accuracy", "watch", "Only a little better than guessing", words)
    return finding("accuracy", "good", "Clearly better than guessing", words)


def _calibration(result: Result) -> Result:
    (low, high), slope, ends = result["shift_ci"], result["calibration_slope"], result["calibration_slope_ci"]
    if ends and ends[1] < 0:
        return finding(
            "calibration", "bad", "The card runs backwards", "Higher estimates had lower outcomes."
        )
    if low * high > 0 and abs(result["shift"]) > 0.25 * result["spread"] + 1e-9:
        side = "low" if low > 0 else "high"
        words = f"A typical estimate was {amount(abs(result['shift']), result)} too {side}."
        return finding("calibration", "watch", f"Estimates are too {side}", words)
    if ends and not ends[0] <= 1 <= ends[1] and abs(slope - 1) > 0.15:
        words = f"Outcomes differed {'more' if slope > 1 else 'less'} than the estimates said they would."
        return finding(
            "calibration", "watch", f"Estimates are too {'alike' if slope > 1 else 'extreme'}", words
        )
    return finding("calibration", "good", "No clear lean", "Estimates were not clearly too high or too low.")


def _coverage(result: Result) -> Result:
    promised, (low, high) = result["estimate"]["coverage"], result["coverage_ci"]
    words = (
        f"The interval should hold {percent(promised)} of outcomes, and held {percent(result['coverage'])}."
    )
    if high < promised and result["coverage"] < promised - 0.03:
        return finding("coverage", "poor", "The interval is too narrow", words)
    if low > promised and result["coverage"] > (1 + promised) / 2:
        return finding("coverage", "watch", "The interval is wider than it need be", words)
    return finding("coverage", "good", "The interval holds", words)


def _limits(result: Result) -> list[Result]:
    found = []
    if (drift := result["drift"]) and drift["flagged"]:
        found.append(finding("drift", "poor", "Drift over time", drift["text"]))
    if names := flagged_subgroups(result):
        found.append(
            finding(
                "subgroups", "watch", "Subgroups differ", f"Errors lean another way in {listed(names, 4)}."
            )
        )
    if result["outliers"] > 0.005 * result["n"]:
        words = (
            f"{counted(result['outliers'], 'case')} missed by far more than the rest. Check them; they "
            "weigh heavily in R²."
        )
        found.append(finding("outliers", "watch", "Some wild outcomes", words))
    if result["held_out"]:
        words = "The card was made from these cases, so each was scored by a card made without it."
        found.append(finding("held_out", "good", "Cross-validated", words))
    elif result["seen_before"]["answer"] != "no":
        helped = "helped" if result["apparent"] else "may have helped"
        words = f"These cases {helped} to shape the card. If so, it will probably do worse on new ones."
        found.append(finding("apparent", "watch", "Apparent figures", words))
    if result["n"] < ENOUGH_CASES:
        words = f"There are only {counted(result['n'], 'case')}. A firm verdict takes about {ENOUGH_CASES}."
        found.append(finding("few", "watch", "Few cases to go on", words))
    return found
