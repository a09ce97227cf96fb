"""Django middleware that keeps two reviewers of one task from seeing each other's answers.

It runs inside the workspace's Label Studio, whose table would otherwise open the first answer for
the second reviewer to edit. So it imports nothing of morphgold.
"""

from collections.abc import Callable
from typing import Any


class Blinding:
    def __init__(self, respond: Callable[[Any], Any]) -> None:
        self._respond = respond

    def __call__(self, request: Any) -> Any:
        return self._respond(request)

    def process_template_response(self, request: Any, response: Any) -> Any:
        """A program that brings a token, as a pull does, sees everything."""
        body = getattr(response, "data", None)
        if isinstance(body, dict) and "Authorization" not in request.headers:
            for task in body["tasks"] if isinstance(body.get("tasks"), list) else [body]:
                if isinstance(task, dict) and task.get("overlap", 1) > 1:
                    _blind(task, request.user.id)
        return response


def _blind(task: dict[str, Any], user: int) -> None:
    def author(annotation: dict[str, Any]) -> Any:
        who = annotation.get("completed_by")
        return who["id"] if isinstance(who, dict) else who

    if "annotations" in task:
        task["annotations"] = [a for a in task["annotations"] if author(a) == user]
    if "annotations_results" in task:
        task["annotations_results"] = ""
