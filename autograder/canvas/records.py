"""The parts of Canvas's replies that are used. Other fields are ignored."""

from datetime import datetime

from msgspec import Struct


class CanvasAssignment(Struct):
    name: str = ""
    points_possible: float | None = None
    grading_type: str = "points"
    published: bool = True
    post_manually: bool = False
    group_category_id: int | None = None
    grade_group_students_individually: bool | None = False
    anonymous_grading: bool | None = False
    moderated_grading: bool | None = False


class CanvasUser(Struct):
    id: int
    name: str = ""
    sortable_name: str = ""
    sis_user_id: str | None = None
    login_id: str | None = None
    email: str | None = None


class CanvasEnrolment(Struct):
    user: CanvasUser
    type: str = "StudentEnrollment"


class Group(Struct):
    id: int
    name: str


class Attachment(Struct):
    id: int
    display_name: str = ""
    size: int | None = None
    url: str | None = None  # empty for a locked file


class Comment(Struct):
    attachments: list[Attachment] = []


class Submission(Struct):
    user_id: int
    submitted_at: datetime | None = None
    attachments: list[Attachment] = []
    submission_history: list["Submission"] = []
    submission_comments: list[Comment] = []
    cached_due_date: datetime | None = None
    extra_attempts: int | None = None
    excused: bool | None = False
    late: bool = False
    late_policy_status: str | None = None  # set by a grader; a new attempt clears it
    grade_matches_current_submission: bool | None = True
    entered_score: float | None = None  # before Canvas's own late deduction
    grader_id: int | None = 0  # None where Canvas itself gave the grade
    posted_at: datetime | None = None


class LatePolicy(Struct):
    late_submission_deduction_enabled: bool = False
    missing_submission_deduction_enabled: bool = False


class LatePolicyReply(Struct):
    late_policy: LatePolicy


class UploadTarget(Struct):
    upload_url: str
    upload_params: dict[str, str | int | None] = {}
