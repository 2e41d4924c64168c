from checklists.models.checklist import Checklist, Member, MemberInvitation, Role
from checklists.models.scorecard import Draft, Scorecard
from checklists.models.upload import Upload

__all__ = ["Checklist", "Draft", "Member", "MemberInvitation", "Role", "Scorecard", "Upload"]
