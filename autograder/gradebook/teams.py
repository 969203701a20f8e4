"""Who shares a grade with whom. Pure."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from autograder.course.policy import Policy
from autograder.gradebook.people import People, Person
from autograder.gradebook.records import Attempt

_ASK = "Say whether this is group work, with `groups = true` or `groups = false` under [policy]."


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
    return teams


def class_notices(teams: Iterable[Team], attempts: Sequence[Attempt], policy: Policy) -> Iterator[str]:
    """Where the policy and the downloads do not fit each other."""
    if policy.groups is None and any(not team.is_group and team.members[0].student.group for team in teams):
        yield f"The roster has groups, and each member was graded alone. {_ASK}"
    dated = any(attempt.submitted for attempt in attempts)
    if policy.penalises and dated and policy.due is None:
        yield "The policy has a late penalty but no `due`, so nobody is late by the day."
    if policy.penalises and not dated and not any(attempt.marked_late for attempt in attempts):
        yield "The download gives no dates and marks nobody late. Only times that staff set are penalised."
