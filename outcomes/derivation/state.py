"""What a data set keeps between the steps: the plan, and what was found about each column."""

from uuid import UUID

from django.shortcuts import get_object_or_404

from checklists.models import Checklist
from outcomes.models import DataSet
from scoring.derivation.plan import Plan, make_plan
from scoring.derivation.survey import Finding, Survey, survey


def data_of(checklist: Checklist, data: UUID) -> DataSet:
    found = get_object_or_404(checklist.data_sets, pk=data)
    found.require_rows()
    return found


def plan_of(data: DataSet) -> Plan | None:
    """None until the outcome is chosen."""
    return make_plan(data.plan["choices"]) if "choices" in data.plan else None


def findings_of(data: DataSet) -> dict[str, Finding] | None:
    """By column. None until the columns have been looked at for the present outcome and method."""
    found = data.plan.get("findings")
    return None if found is None else {each["name"]: Finding(**each) for each in found}


def survey_column(data: DataSet, plan: Plan, name: str) -> Survey:
    """One column as the plan has it, even if that leaves it out."""
    own = plan.column(name)
    alone = plan.but(columns={name: own.model_copy(update={"left_out": False}).model_dump()})
    return survey(data.table(columns=[plan.outcome, name]), alone, for_editing=True)
