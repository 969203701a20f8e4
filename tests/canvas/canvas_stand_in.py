"""A stand-in for Canvas and its files host on loopback, following Canvas's API docs and source.

Course 1 has assignment 2. `faults` holds what to do to the next requests that match.
"""

import json
import re
import threading
from contextlib import contextmanager
from datetime import datetime
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from math import ceil
from urllib.parse import parse_qs, urlencode, urlsplit

TOKEN = "1234~made-up-token"
DUE = "2026-03-05T23:59:59Z"
PAGE = 3  # Canvas caps `per_page` at a number that it does not state
ASSIGNMENT = "/api/v1/courses/1/assignments/2"


class StandIn:
    def __init__(self):
        self.assignment = {"name": "Tiny", "points_possible": 7, "group_category_id": None}
        self.percent_per_day = 0
        self.users, self.submissions, self.groups, self.files = {}, {}, {}, {}
        self.faults, self.requests, self.tokens_at_files_host = [], [], []
        self._ids = count(1000)

    def enrol(self, id, name, due=DUE):
        first, last = name.split()
        self.users[id] = {
            "id": id,
            "name": name,
            "sortable_name": f"{last}, {first}",
            "login_id": first.lower(),
        }
        self.submissions[id] = {"user_id": id, "cached_due_date": due, "history": [], "comments": []}

    def submit(self, id, when, source, name="hw.py"):
        file = self._store(name, source.encode())
        for member in self._with_group(id):
            self.submissions[member]["history"].append({"submitted_at": when, "attachments": [file]})
            self.submissions[member].pop("late_policy_status", None)
            if self.submissions[member].get("entered_score") is not None:
                self.submissions[member]["grade_matches_current_submission"] = False
        return file["id"]

    def set_grade(self, id, score):
        for member in self._graded_with(id):
            if member == id or not self.submissions[member].get("excused"):
                self.submissions[member].update(
                    entered_score=score, grader_id=1, grade_matches_current_submission=True
                )

    def score(self, id):
        """What the student sees, after Canvas's own deduction."""
        entered = self.submissions[id].get("entered_score")
        # A new attempt's lateness is deducted only once it has been graded.
        days = self._days_late(id) * self.submissions[id].get("grade_matches_current_submission", True)
        deduction = days * self.percent_per_day * self.assignment["points_possible"] / 100
        return None if entered is None else round(max(0, entered - deduction), 2)

    def pages(self, id):
        comments = self.submissions[id]["comments"]
        return [self.files[file["id"]].decode() for comment in comments for file in comment["attachments"]]

    def api(self, method, path, query, form):
        if path == ASSIGNMENT:
            return 200, self.assignment
        if path.endswith("/enrollments"):
            twice = [{"type": "StudentEnrollment", "user": user} for user in self.users.values()] * 2
            return 200, [
                *twice,
                {"type": "StudentViewEnrollment", "user": {"id": 99, "name": "Test Student"}},
            ]
        if path.endswith("/late_policy") and self.percent_per_day:
            return 200, {"late_policy": {"late_submission_deduction_enabled": True}}
        if path == "/api/v1/group_categories/5/groups":
            return 200, [{"id": id, "name": f"Team {id}"} for id in self.groups]
        if found := re.fullmatch(r"/api/v1/groups/(\d+)/users", path):
            return 200, [self.users[id] for id in self.groups[int(found[1])]]
        if path == f"{ASSIGNMENT}/submissions":
            return 200, [*(self._json(id, query) for id in self.submissions), {"user_id": 99}]
        if found := re.fullmatch(rf"{ASSIGNMENT}/submissions/(\d+)", path):
            if method == "PUT":
                self._update(int(found[1]), form)
            return 200, self._json(int(found[1]), query)
        if path.endswith("/comments/files"):
            return 200, {"upload_url": f"{self.files_url}/upload", "upload_params": {"name": form["name"][0]}}
        if found := re.fullmatch(r"/files/(\d+)/download", path):
            return 302, f"{self.files_url}/{found[1]}"
        if found := re.fullmatch(r"/api/v1/files/(\d+)/create_success", path):
            return 200, {"id": int(found[1])}
        return 404, {"errors": [{"message": "The specified resource does not exist."}]}

    def files_host(self, path, content_type, body):
        if path != "/upload":
            return 200, self.files[int(path[1:])]
        name, file = message_from_bytes(f"Content-Type: {content_type}\n\n".encode() + body).get_payload()
        assert file.get_param("name", header="content-disposition") == "file"
        stored = self._store(name.get_payload(), file.get_payload(decode=True))
        self.files[f"about {stored['id']}"] = stored
        return 303, f"{self.url}/api/v1/files/{stored['id']}/create_success"

    def _store(self, name, content):
        self.files[id := next(self._ids)] = content
        return {
            "id": id,
            "display_name": name,
            "size": len(content),
            "url": f"{self.url}/files/{id}/download",
        }

    def _with_group(self, id):
        return next((members for members in self.groups.values() if id in members), [id])

    def _graded_with(self, id):
        return [id] if self.assignment.get("grade_group_students_individually") else self._with_group(id)

    def _days_late(self, id):
        submission = self.submissions[id]
        if not submission["history"] or submission.get("late_policy_status") in ("none", "extended"):
            return 0
        times = submission["history"][-1]["submitted_at"], submission["cached_due_date"]
        handed_in, due = map(datetime.fromisoformat, times)
        return max(0, ceil((handed_in - due).total_seconds() / 86400))

    def _update(self, id, form):
        if "submission[posted_grade]" in form:
            self.set_grade(id, float(form["submission[posted_grade]"][0]))
        if "submission[late_policy_status]" in form:
            for member in self._graded_with(id):
                status = form["submission[late_policy_status]"][0]
                self.submissions[member].update(late_policy_status=status, excused=False)
        if "comment[text_comment]" in form:
            comment = {"attachments": [self.files[f"about {file}"] for file in form["comment[file_ids][]"]]}
            for member in self._with_group(id) if form.get("comment[group_comment]") == ["true"] else [id]:
                self.submissions[member]["comments"].append(comment)

    def _json(self, id, query):
        stored = dict(self.submissions[id])
        history, comments = stored.pop("history"), stored.pop("comments")
        shown = stored | {"submitted_at": None, "late": bool(self._days_late(id)), "score": self.score(id)}
        parts = {
            "submission_history": [shown | one for one in history] or [shown],
            "submission_comments": comments,
        }
        return (
            shown
            | (history[-1] if history else {})
            | {name: parts[name] for name in query.get("include[]", ())}
        )


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        canvas, address = self.server.canvas, urlsplit(self.path)
        body, token = (
            self.rfile.read(int(self.headers.get("content-length", 0))),
            self.headers["authorization"],
        )
        request = f"{self.command} {address.path}"
        canvas.requests.append(request)
        fault = next((each for each in canvas.faults if re.search(each[0], request)), (None, None))
        if fault[0]:
            canvas.faults.remove(fault)
        if isinstance(fault[1], tuple):
            return self.reply(*fault[1])
        if self.server.is_files_host:
            canvas.tokens_at_files_host += [token] * bool(token)
            return self.reply(*canvas.files_host(address.path, self.headers["content-type"], body))
        if token != f"Bearer {TOKEN}":
            return self.reply(401, {"errors": [{"message": "Invalid access token."}]})
        query, link = parse_qs(address.query), ""
        status, content = canvas.api(self.command, address.path, query, parse_qs(body.decode()))
        if isinstance(content, list):
            start = int(query.get("page", ["bookmark:0"])[0].partition(":")[2])
            following = urlencode(query | {"page": f"bookmark:{start + PAGE}"}, doseq=True)
            link = f'<{canvas.url}{address.path}?{following}>; rel="next"' * (start + PAGE < len(content))
            content = content[start : start + PAGE]
        if fault[1] != "do it, and drop the connection":
            self.reply(status, content, link)
        return None

    def reply(self, status, content, link=""):
        self.send_response(status)
        if 300 <= status < 400:
            self.send_header("Location", content)
        if link:
            self.send_header("link", link)
        self.end_headers()
        self.wfile.write(content if isinstance(content, bytes) else json.dumps(content).encode())

    do_GET = do_PUT = do_POST = answer

    def log_message(self, *_):
        pass


@contextmanager
def running_canvas():
    canvas = StandIn()
    servers = [ThreadingHTTPServer(("127.0.0.1", 0), _Handler) for _ in range(2)]
    canvas.url, canvas.files_url = (f"http://127.0.0.1:{server.server_port}" for server in servers)
    for server in servers:
        server.canvas, server.is_files_host = canvas, server is servers[1]
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield canvas
    finally:
        for server in servers:
            server.shutdown()
            server.server_close()
