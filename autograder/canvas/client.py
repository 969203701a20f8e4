"""Requests to one assignment in Canvas, with timeouts, paging and backing off."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import httpx
import msgspec

from autograder.canvas import records
from autograder.canvas.address import TOKEN, Address
from autograder.errors import HostError
from autograder.files import replacing

T = TypeVar("T")

_TIMEOUT = httpx.Timeout(60, connect=10)
_WAITS = (0.25, 1, 2, 4, 8, 16, 32)  # seconds before each new try
_TRIES_AFTER_A_FAULT = 4
_AGAIN = "Run the same command again: it goes on from where it stopped."


class CanvasError(HostError):
    def __init__(self, problem: str, advice: str = "", status: int = 0) -> None:
        super().__init__(f"{problem} {advice}".strip())
        self.problem, self.status = problem, status

    @property
    def is_refusal(self) -> bool:
        """Asking again would not help."""
        return 400 <= self.status < 500


class Canvas:
    def __init__(self, http: httpx.Client, address: Address, token: str) -> None:
        self._http, self._token, self._site = http, token, httpx.URL(address.site)
        self._api = f"{address.site}/api/v1"
        self._course = f"{self._api}/courses/{address.course}"
        self._assignment = f"{self._course}/assignments/{address.assignment}"

    def assignment(self) -> records.CanvasAssignment:
        return _decode(self._ask("GET", self._assignment), records.CanvasAssignment)

    def students(self) -> dict[int, records.CanvasUser]:
        """Canvas lists a student once for each section, and lists its own test student."""
        wanted = {"type[]": "StudentEnrollment", "state[]": ["active", "invited"]}
        found = self._list(f"{self._course}/enrollments", list[records.CanvasEnrolment], wanted)
        return {one.user.id: one.user for one in found if one.type == "StudentEnrollment"}

    def groups(self, category: int | None) -> dict[int, records.Group]:
        """Each member's group, by user id."""
        if category is None:
            return {}
        groups = self._list(f"{self._api}/group_categories/{category}/groups", list[records.Group])
        return {
            user.id: group
            for group in groups
            for user in self._list(f"{self._api}/groups/{group.id}/users", list[records.CanvasUser])
        }

    def submissions(self, include: str) -> dict[int, records.Submission]:
        found = self._list(
            f"{self._assignment}/submissions", list[records.Submission], {"include[]": include}
        )
        return {submission.user_id: submission for submission in found}

    def submission(self, user: int) -> records.Submission:
        url, query = f"{self._assignment}/submissions/{user}", {"include[]": "submission_comments"}
        return _decode(self._ask("GET", url, params=query), records.Submission)

    def late_policy(self) -> records.LatePolicy:
        try:
            return _decode(
                self._ask("GET", f"{self._course}/late_policy"), records.LatePolicyReply
            ).late_policy
        except CanvasError as error:
            if error.status != 404:
                raise
            return records.LatePolicy()

    def download(self, attachment: records.Attachment, path: Path) -> None:
        content = self._ask("GET", attachment.url or "", follow_redirects=True).content
        if attachment.size not in (None, len(content)):
            raise CanvasError(
                f"Canvas sent something else for file {attachment.id}: a sign-in page? {_AGAIN}"
            )
        with replacing(path) as file:
            file.write(content)

    def upload(self, user: int, name: str, content: bytes) -> int:
        """Returns the id by which a comment can attach the file."""
        url, about = (
            f"{self._assignment}/submissions/{user}/comments/files",
            {"name": name, "size": len(content)},
        )
        target = _decode(
            self._ask("POST", url, data=about | {"content_type": "text/html"}), records.UploadTarget
        )
        files = {"file": (name, content, "text/html")}
        reply = self._ask("POST", target.upload_url, signed=False, data=target.upload_params, files=files)
        if reply.status_code >= 300 or not reply.content:
            reply = self._ask("GET", str(reply.url.join(reply.headers.get("location", ""))))
        return _decode(reply, records.Attachment).id

    def update(self, user: int, fields: dict[str, object]) -> None:
        _decode(self._ask("PUT", f"{self._assignment}/submissions/{user}", data=fields), records.Submission)

    def _list(self, url: str, kind: type[list[T]], query: dict[str, Any] | None = None) -> list[T]:
        reply = self._ask("GET", url, params={"per_page": 100, **(query or {})})
        found, seen = _decode(reply, kind), set()
        while (url := reply.links.get("next", {}).get("url", "")) and url not in seen:
            seen.add(url)
            reply = self._ask("GET", url)
            found += _decode(reply, kind)
        return found

    def _ask(self, method: str, url: str, *, signed: bool = True, **options: Any) -> httpx.Response:
        """A PUT that fails is not tried again, since it may have left its comment all the same."""
        target = httpx.URL(url)
        is_ours = (target.scheme, target.netloc) == (self._site.scheme, self._site.netloc)
        # httpx drops this header at a redirect to another host.
        headers = {"Authorization": f"Bearer {self._token}"} if signed and is_ours else {}
        for tries, wait in enumerate((*_WAITS, 0), 1):
            status, throttled = 0, False
            try:
                reply = self._http.request(method, target, headers=headers, **options)
            except httpx.HTTPError as error:
                problem = f"{target.host} did not answer ({type(error).__name__})."
            else:
                if (status := reply.status_code) < 400:
                    return reply
                throttled = status == 429 or (status == 403 and "Rate Limit Exceeded" in reply.text)
                problem = f"{target.host} answered {status} to {method} {target.path}."
            may_pass = not 400 <= status < 500 and method != "PUT" and tries < _TRIES_AFTER_A_FAULT
            if not (throttled or may_pass):
                break
            time.sleep(wait)
        advice = {
            401: f"Check that {TOKEN} is current, and that its owner may grade this course.",
            403: "The token's owner may not do that in this course.",
            404: "Check the assignment's address.",
        }
        status = 0 if throttled else status
        raise CanvasError(problem, advice.get(status, _AGAIN), status)


@contextmanager
def connect(address: Address, token: str) -> Iterator[Canvas]:
    with closing(httpx.Client(timeout=_TIMEOUT)) as http:
        yield Canvas(http, address, token)


def _decode(reply: httpx.Response, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(reply.content, type=kind, strict=False)
    except msgspec.DecodeError as error:
        raise CanvasError(
            f"The reply to {reply.url.path} is not what Canvas sends: {error}. {_AGAIN}"
        ) from None
