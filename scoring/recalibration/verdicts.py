"""Whether to take the new points, in plain words."""

from scoring.stats.intervals import Z95
from scoring.validation.document import count, counted, fixed, listed, percent
from scoring.validation.study import Result
from scoring.validation.verdicts import (
    ENOUGH_EVENTS,
    finding,
    left_out_cautions,
    left_out_findings,
    rarer_count,
)

# New points cost retraining and new forms, so they must cut the log loss by at least this share.
WORTH_A_CHANGE = 0.0025
_VERY_FEW = 20


def judge(result: Result) -> Result:
    points = "figures" in result and _clearly_better(result)
    main = _on_points(result, points) if "figures" in result else _on_link(result)
    return {
        "recommended": "points" if points else "link",
        "verdict": {"tone": main["tone"], "text": f"{main['label']}. {main['text']}"},
        "findings": [*left_out_findings(result), main, *_notes(result, points)],
        "next_step": _next_step(result, points),
        "cautions": left_out_cautions(result) + _thin_cautions(result),
    }


def _clearly_better(result: Result) -> bool:
    figures = result["figures"]
    new, old = figures["points"]["corrected"], figures["link"]["corrected"]
    if result["auc_ci"][1] < 0.5:
        # The old points run backwards, so no link could be published for them.
        return new["auc"] > result["auc_ci"][1] and new["auc"] > 0.55
    if rarer_count(result) < _VERY_FEW:
        # Resamples of a handful of cases agree with each other, so the gain's standard error means little.
        return False
    clear = figures["gain"] > max(Z95 * figures["gain_se"], WORTH_A_CHANGE * old["log_loss"])
    return clear and new["auc"] > old["auc"]


def _on_points(result: Result, better: bool) -> Result:
    figures = result["figures"]
    new, old = figures["points"]["corrected"]["auc"], figures["link"]["corrected"]["auc"]
    words = (
        f"On new cases, expect an AUC of {fixed(new, 3)} from the new points and {fixed(old, 3)} from the "
        "present ones."
    )
    if result["points_seen"]:
        words = (
            f"On new cases, expect an AUC of {fixed(new, 3)} from the new points. The present ones reach "
            f"{fixed(old, 3)} here, but may have been shaped by these cases, which flatters them."
        )
    if better:
        return finding("points", "good", "The new points are clearly better", words)
    if (looks := figures["points"]["apparent"]["auc"]) > old >= new:
        words += (
            f" The new points reach {fixed(looks, 3)} here only because they were fitted to these very cases."
        )
    else:
        words += " That is too small or too unsure a gain to be worth a new card." * (new > old)
    return finding("points", "good" if result["kept"] else "watch", "Keep the points", words)


def _on_link(result: Result) -> Result:
    ends = [
        f"{percent(row['predicted'])} at a total of about {count(row['mean'])}"
        for row in (result["by_total"][0], result["by_total"][-1])
    ]
    care = ", under current care" * result["under_current_care"]
    words = f"The points stay as they are. The risk runs from {ends[0]} to {ends[1]}{care}."
    if result["auc_ci"][0] <= 0.5:
        return finding("link", "poor", "The total is not shown to predict the event", words)
    return finding("link", "good", "Each total now has a risk", words)


def _few_words(result: Result) -> str:
    return (
        f"Only {counted(rarer_count(result), 'case')} had the rarer outcome, so the risks are rough. Firm "
        f"ones take about {ENOUGH_EVENTS}."
    )


def _thin_cautions(result: Result) -> list[str]:
    return [_few_words(result)] * (rarer_count(result) < _VERY_FEW)


def _notes(result: Result, points: bool) -> list[Result]:
    found = []
    labels = {row["key"]: row["label"] for row in result["items"]}
    if result["undecided"]:
        names = listed(labels[key] for key in result["undecided"])
        words = (
            f"The new points would turn {names} round. Before they are published, decide for each: accept "
            "that, hold it at zero, or drop it."
        )
        found.append(finding("reversed", "watch", "Reversed items", words))
    if result["link_refusal"]:
        found.append(
            finding("no_link", "watch", "No risk link for the present points", result["link_refusal"])
        )
    if points and (bands := result["bands"]):
        words = (
            f"With edges that keep each band's risk, {count(bands['moved'])} of the cases "
            f"({percent(bands['moved'] / result['n'])}) change band."
        )
        found.append(finding("bands", "watch" if bands["moved"] else "good", "New band edges", words))
    if result.get("anchor") == "ancestor" or (
        result["method"] == "anchored" and result.get("anchor") == "none"
    ):
        may = "may have" if result["seen_before"]["answer"] == "possibly" else "has"
        start = (
            "the last card that had not"
            if result["anchor"] == "ancestor"
            else "nothing, since no earlier card had not"
        )
        words = (
            f"This card {may} seen some of these cases before. So that none counts twice, the fit starts "
            f"from {start}. The present points' figures flatter them."
        )
        found.append(finding("seen", "watch", "Cases seen before", words))
    if rarer_count(result) < ENOUGH_EVENTS:
        found.append(
            finding(
                "few",
                "poor" if rarer_count(result) < _VERY_FEW else "watch",
                "Few cases to go on",
                _few_words(result),
            )
        )
    return found


def _next_step(result: Result, points: bool) -> Result:
    if points:
        first = "Decide on the reversed items. Then publish" if result["undecided"] else "Publish"
        return {"action": "points", "text": f"{first} the new points, and validate them on new cases."}
    if result["link_refusal"]:
        return {
            "action": "check",
            "text": "Leave the card as it is for now, and deal with what stops its risk link.",
        }
    if rarer_count(result) < _VERY_FEW:
        return {"action": "collect", "text": "Collect more outcomes before anyone relies on these risks."}
    return {
        "action": "link",
        "text": "Publish the present points with the new risk link, and validate it on new cases.",
    }
