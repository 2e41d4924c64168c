"""What the figures mean, in words for someone who is no statistician, and what to do next."""

from scoring.validation.document import Tone, count, counted, fixed, listed, percent
from scoring.validation.study import Result

# Below this many events or non-events, calibration is too uncertain to judge (Vergouwe and others, 2005).
ENOUGH_EVENTS = 100
_ORDER: list[Tone] = ["good", "watch", "poor", "bad"]


def finding(topic: str, tone: Tone, label: str, text: str) -> Result:
    return {"topic": topic, "tone": tone, "label": label, "text": text}


def worst_tone(findings: list[Result]) -> Tone:
    return max((each["tone"] for each in findings), key=_ORDER.index)


def flagged_subgroups(result: Result) -> list[str]:
    groups = result["subgroups"]
    return [f"{each['name']}: {row['label']}" for each in groups for row in each["rows"] if row["flagged"]]


def judge(result: Result) -> Result:
    """The findings in the order of the first page, the verdict that sums them up, and the next step."""
    main = [*left_out_findings(result), _ranking(result), *_calibration(result)]
    findings = [*main, *_differences(result), *_limits(result)]
    tone = worst_tone(findings)
    return {
        "findings": findings,
        "verdict": {"tone": tone, "text": " ".join(each["text"] for each in main)},
        "next_step": _next_step(result, {each["topic"]: each["tone"] for each in findings}),
    }


def left_out_words(result: Result) -> str:
    lost = result["left_out"]
    words = f"{counted(lost['lost'], 'row')} ({percent(lost['share'])}) could not be used."
    if not lost["known"]:
        return f"{words} Their outcomes are unknown, and may differ from the rest."
    known = "them" if lost["known"] == lost["lost"] else f"the {count(lost['known'])} with a known outcome"
    return (
        f"{words} They hold {count(lost['events'])} of the "
        f"{counted(lost['events'] + result['events'], 'event')}: {percent(lost['events'] / lost['known'])} "
        f"of {known} had it, against {percent(result['events'] / result['n'])} of the rows used."
    )


def left_out_cautions(result: Result) -> list[str]:
    return [f"{left_out_words(result)} The figures may not hold for such cases."] * result["left_out"][
        "serious"
    ]


def left_out_findings(result: Result) -> list[Result]:
    return [finding("left_out", "poor", "Many rows left out", words) for words in left_out_cautions(result)]


def _ranking(result: Result) -> Result:
    area, (low, high) = result["auc"], result["auc_ci"]
    pairs = (
        f"Given one case with the event and one without, the card puts them in the right order "
        f"{count(100 * area)} times in 100; a coin would manage 50."
    )
    if high < 0.5:
        return finding("ranking", "bad", "The card runs backwards", pairs)
    if low <= 0.5:
        return finding(
            "ranking", "poor", "Not shown to beat chance", f"{pairs} On these cases that could be luck."
        )
    for least, tone, word in ((0.8, "good", "very well"), (0.7, "good", "well"), (0.6, "watch", "modestly")):
        if area >= least:
            return finding("ranking", tone, f"Sorts cases {word}", pairs)  # type: ignore[arg-type]
    return finding("ranking", "poor", "Sorts cases poorly", pairs)


def _clearly_off(result: Result, name: str, margin: float) -> int:
    """1 or −1 if the figure is both clearly and materially above or below 1."""
    if not (interval := result[f"{name}_ci"]):
        return 0
    return int(interval[0] > 1 and result[name] > 1 + margin) - int(
        interval[1] < 1 and result[name] < 1 - margin
    )


def _calibration(result: Result) -> list[Result]:
    if not result["link_tested"]:
        if result["sampled"] and result["population_rate"] is None:
            words = (
                "These cases were picked by their outcome and the population's rate is unknown, so they "
                "say nothing about risk."
            )
        elif result["link"]:
            words = (
                f"The card's risk is for an unwanted event, “{result['link']['outcome']}”, so these cases "
                "cannot test it."
            )
        else:
            return []
        return [finding("untested", "watch", "Risks not tested", words)]
    care = " under current care" * result["under_current_care"]
    words = (
        f"The card expected the event in {percent(result['expected_rate'])} of cases, and it came in "
        f"{percent(result['rate'])}{care}."
    )
    level, spread = (
        _clearly_off(result, "observed_expected", 0.1),
        _clearly_off(result, "calibration_slope", 0.15),
    )
    if spread:
        words += (
            " Its high risks are too high beside its low ones."
            if spread < 0
            else " Cases differ in risk more than it says."
        )
    if level or spread:
        far = (
            not 2 / 3 < result["observed_expected"] < 1.5 or not 0.5 < (result["calibration_slope"] or 1) < 2
        )
        label = {
            1: "Risks are too low",
            -1: "Risks are too high",
            0: f"Risks are too {'extreme' if spread < 0 else 'alike'}",
        }
        return [finding("calibration", "poor" if far else "watch", label[level], words)]
    link, rarer = result["fitted_link"], min(result["rate"], 1 - result["rate"])
    if link and link["straight_p"] < 0.01 and result["ici"] > 0.15 * rarer:
        words += " At some totals, though, the risk is clearly off: see the chart."
        return [finding("shape", "watch", "Risks are right only on average", words)]
    if rarer_count(result) < ENOUGH_EVENTS:
        return [
            finding(
                "uncertain", "watch", "Risks not yet confirmed", f"{words} A sizeable error could go unseen."
            )
        ]
    return [finding("calibration", "good", "Risks match what happened", words)]


def drift_words(drift: Result) -> str:
    if not drift["periods"]:
        return "There are too few events, or too few different dates, to look for change over time."
    if not drift["flagged"]:
        return "Neither the event rate nor the meaning of a total has clearly changed over time."
    rates = [each["rate"] for each in drift["periods"]]
    words = ["The event rate has changed"] * drift["rate"]["flagged"]
    if words and rates[0] is not None:
        words[0] += (
            f": {percent(rates[0])} at first and {percent(rates[-1])} lately"
            + f", ranging from {percent(min(rates))} to {percent(max(rates))}"
            * ({min(rates), max(rates)} != {rates[0], rates[-1]})
        )
    words.append(
        "The same total has not meant the same risk throughout"
        if drift["calibration"]["flagged"]
        else "The meaning of a total has not clearly changed, so a different mix of cases may explain it"
    )
    return ". ".join(words) + "."


def _differences(result: Result) -> list[Result]:
    found = []
    if (drift := result["drift"]) and drift["flagged"]:
        found.append(
            finding(
                "drift",
                "poor" if drift["calibration"]["flagged"] else "watch",
                "Drift over time",
                drift_words(drift),
            )
        )
    if names := flagged_subgroups(result):
        words = f"The same total means a different risk in {listed(names, 4)} than elsewhere."
        found.append(finding("subgroups", "watch", "Subgroups differ", words))
    found += [
        finding("direction", "watch", "An item runs the wrong way", check["text"])
        for check in result["checks"]
        if check["key"] == "direction" and check["flagged"] and result["auc"] > 0.5
    ]
    return found


def _limits(result: Result) -> list[Result]:
    found = []
    if result["held_out"]:
        words = "The card was made from these cases, so each was scored by a card made without it."
        found.append(finding("held_out", "good", "Cross-validated", words))
    elif result["apparent"]:
        seen = result["seen_before"]["cases"]
        some = "These cases" if seen > 0.9 * result["n"] else f"About {fixed(seen, 0)} of these cases"
        words = (
            f"{some} helped to shape the card, or were shown to its panel. It will probably do worse on new "
            "ones."
        )
        found.append(finding("apparent", "watch", "Apparent figures", words))
    elif result["seen_before"]["answer"] == "possibly":
        words = (
            "These cases cannot be told from those that shaped the card. If they include them, the figures "
            "flatter it. Case references would settle it."
        )
        found.append(finding("maybe_apparent", "watch", "Possibly seen before", words))
    if rarer_count(result) < ENOUGH_EVENTS:
        which = "had" if result["events"] == rarer_count(result) else "did not have"
        words = (
            f"Only {counted(rarer_count(result), 'case')} {which} the event. A firm verdict takes about "
            f"{ENOUGH_EVENTS}."
        )
        found.append(finding("few", "watch", "Few cases to go on", words))
    return found


def rarer_count(result: Result) -> int:
    """How many cases had the rarer outcome, which is what limits every estimate."""
    return min(result["events"], result["n"] - result["events"])


def _next_step(result: Result, tones: dict[str, Tone]) -> Result:
    def step(action: str, text: str) -> Result:
        return {"action": action, "text": text}

    if tones["ranking"] == "bad":
        return step(
            "check",
            "Check which value marks the event, whether it is a wanted one, and which end of the card is "
            "good.",
        )
    if "left_out" in tones:
        return step(
            "check",
            "Find out why so many rows could not be used, and fill the gaps if you can. Then run this again.",
        )
    if rarer_count(result) < 10:
        return step("collect", "Collect more outcomes before changing anything.")
    if result["sampled"] and result["population_rate"] is None:
        return step("check", "Find the event's rate in the whole population, and run this again with it.")
    if tones.get("drift") == "poor":
        return step("recalibrate", "Find out what changed. Then recalibrate on recent cases only.")
    if tones["ranking"] == "poor" or "direction" in tones or "shape" in tones:
        return step(
            "recalibrate",
            "Recalibrate, to see whether other points would do better, and review the items with the panel.",
        )
    if not result["link_tested"]:
        return step(
            "link",
            "Recalibrate to give each total a risk. That also shows whether new points would do better.",
        )
    if tones.get("calibration", "good") != "good":
        return step("link", "Recalibrate to correct the risks. The points can probably stay as they are.")
    if tones.keys() & {"apparent", "held_out", "few"}:
        return step("collect", "Keep recording outcomes, and validate again on new cases.")
    if "subgroups" in tones:
        return step("check", "Look at the subgroups that differ before relying on the card's risks there.")
    return step("keep", "Keep the card as it is, and validate it again as new outcomes arrive.")
