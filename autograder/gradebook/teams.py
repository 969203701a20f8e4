"""Who shares a grade with whom. Pure."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from autograder.course.policy import Policy
from autograder.gradebook.people import People, Person
from autograder.gradebook.records import Attempt
from autograder.intake.lms import canvas

_ASK = "Say whether this is group work, with `groups = true` or `groups = false` under [policy]."
_ROSTER = "Give the roster a Group column, or say `groups = false` under [policy]."


@dataclass(eq=False, slots=True)
class Team:
    """The members of a group that hands in together, or one student."""

    members: list[Person]
    is_group: bool = False
    doubts: tuple[str, ...] = ()


def form_teams(people: People, policy: Policy) -> dict[str, Team]:
    """By each member's key. A roster's groups may be tutorials, so it takes more than a roster to share."""
    teams, groups = {}, defaultdict(list)
    for key, person in people.by_key.items():
        teams[key] = Team([person])
        if person.student.group and policy.groups is not False:
            groups[person.student.group].append(person)
    for name, members in groups.items():
        if policy.groups or any(person.group_work for person in members):
            teams |= dict.fromkeys((person.student.key for person in members), Team(members, True))
        elif any(person.sightings for person in members):
            for person in members:
                if not person.sightings:
                    teams[person.student.key].doubts = (f"Others in {name} handed in work. {_ASK}",)
    if policy.groups is not False:
        _add_canvas_groups([team.members[0] for team in teams.values() if _is_ungrouped(team)], teams)
    return teams


def _is_ungrouped(team: Team) -> bool:
    student = team.members[0].student
    return not student.group and (not student.account or student.account.startswith(canvas.LMS))


def _add_canvas_groups(people: Sequence[Person], teams: dict[str, Team]) -> None:
    """Canvas's zip has a group's work once, under the group's name and the id of whoever handed it in."""
    by_name = defaultdict(list)
    for person in people:
        if person.student.account and person.sightings:
            by_name[person.student.key.rpartition("_")[0]].append(person)
    for members in by_name.values():
        downloads = [seen for person in members for seen in {s.seen for s in person.sightings}]
        if len(members) == 1 or len(set(downloads)) < len(downloads):  # two in one zip are namesakes
            continue
        keys = [person.student.key for person in members]
        if all(canvas.ANOTHER_NAME in person.flags for person in members):
            teams |= dict.fromkeys(keys, Team(members, True))
        elif not any(person.student.roster_ids for person in members):
            for key in keys:
                teams[key].doubts = (f"{' and '.join(keys[:5])} may be one group. {_ROSTER}",)
    if named := next((p.student.key for p in people if canvas.ANOTHER_NAME in p.flags), None):
        for person in people:
            if not person.sightings:
                teams[person.student.key].doubts = (
                    f"May be a partner in {named}, which is named like a group. {_ROSTER}",
                )


def class_notices(teams: Iterable[Team], attempts: Sequence[Attempt], policy: Policy) -> Iterator[str]:
    """Where the policy and the downloads do not fit each other."""
    alone = (team.members[0] for team in teams if not team.is_group)
    if policy.groups is None and any(person.student.group and person.sightings for person in alone):
        yield f"The roster has groups, and each member was graded alone. {_ASK}"
    dated = any(attempt.submitted for attempt in attempts)
    # What has both a date and a number came through Canvas's API, which gives the due dates too.
    if policy.penalises and policy.due is None and any(a.submitted and not a.serial for a in attempts):
        yield "The policy has a late penalty but no `due`, so nobody is late by the day."
    if policy.penalises and not dated and not any(attempt.marked_late for attempt in attempts):
        yield "The download gives no dates and marks nobody late. Only times that staff set are penalised."
