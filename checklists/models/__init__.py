from checklists.models.assessment import Amendment, Assessment, Case, Tally
from checklists.models.checklist import Checklist, Member, MemberInvitation, Role
from checklists.models.scorecard import Draft, Scorecard
from checklists.models.upload import Upload

__all__ = [
    "Amendment", "Assessment", "Case", "Checklist", "Draft", "Member", "MemberInvitation", "Role",
    "Scorecard", "Tally", "Upload",
]  # fmt: skip
