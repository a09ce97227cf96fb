"""A Label Studio server, through its SDK."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any
from urllib.parse import urljoin, urlsplit

from morphgold.errors import MorphgoldError, needs_extra
from morphgold.verify.review.page import MODEL_VERSION, Json

with needs_extra("review"):
    import httpx
    from label_studio_sdk import LabelStudio
    from label_studio_sdk.core.api_error import ApiError

_TIMEOUT_SECONDS = 120
_PAGE = 2000
_IDS_A_REQUEST = 400  # They go into a URL.


class Unreachable(MorphgoldError):
    """A failure that may pass."""


class Gone(MorphgoldError):
    """What was asked for has been deleted."""


class Studio:
    def __init__(self, url: str, api_key: str) -> None:
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.username:
            raise MorphgoldError("write LABEL_STUDIO_URL as http://HOST:PORT, without a password")
        self.url = parts.geturl().rstrip("/")
        self._http = httpx.Client(timeout=_TIMEOUT_SECONDS, follow_redirects=True)
        # The SDK would resend an import that timed out, though the server may have stored it.
        with self._talking():
            self._sdk = LabelStudio(
                base_url=self.url, api_key=api_key.strip(), max_retries=0, httpx_client=self._http
            )

    def close(self) -> None:
        self._http.close()

    @contextmanager
    def _talking(self) -> Iterator[None]:
        """An SDK error's text holds the session cookie, so it is neither shown nor chained."""
        try:
            yield
        except ApiError as error:
            raise self._refusal(error.status_code or 0, error.body) from None
        except httpx.HTTPStatusError as error:
            raise self._refusal(error.response.status_code, error.response.text) from None
        except httpx.HTTPError as error:
            raise Unreachable(
                f"Label Studio at {self.url} does not answer ({type(error).__name__}); "
                "start it, and run the command again"
            ) from None
        except json.JSONDecodeError:
            raise MorphgoldError(f"{self.url} does not answer as Label Studio does") from None

    def _refusal(self, status: int, body: object) -> MorphgoldError:
        if status in (401, 403):
            return MorphgoldError(
                f"Label Studio at {self.url} refused the key; set LABEL_STUDIO_API_KEY to a token "
                "from its page Account & Settings"
            )
        detail = (
            body.get("validation_errors") or body.get("detail") if isinstance(body, dict) else body
        )
        kind = (
            Gone
            if status == 404
            else Unreachable
            if status >= 500 or status == 429
            else MorphgoldError
        )
        return kind(f"Label Studio at {self.url} answered {status}: {str(detail)[:300]}")

    def _call(self, method: str, path: str, body: object = None, **params: object) -> Any:
        """Plain JSON, for routes that the SDK lacks, and for lists that it is slow to wrap."""
        with self._talking():
            response = self._http.request(
                method,
                f"{self.url}/api/{path}",
                params={name: str(value) for name, value in params.items()},
                json=body,
                headers=self._sdk.get_auth_headers(),
            )
            return response.raise_for_status().json()

    def invitation(self) -> str:
        return urljoin(self.url, str(self._call("GET", "invite")["invite_url"]))

    @cached_property
    def _emails(self) -> dict[int, str]:
        with self._talking():
            return {user.id: user.email or user.username for user in self._sdk.users.list()}

    def reviewer(self, user: Json | int | None) -> str:
        if isinstance(user, dict) and user.get("email"):
            return str(user["email"])
        number = user["id"] if isinstance(user, dict) else user
        return self._emails.get(number, f"user {number}") if isinstance(number, int) else "unknown"

    def projects(self) -> list[Json]:
        """`id, label_config, created_at`, oldest first."""
        listed: list[Json] = []
        wanted = {"include": "id,label_config,created_at", "ordering": "id", "page_size": 100}
        while True:
            page = self._call("GET", "projects/", page=len(listed) // 100 + 1, **wanted)
            listed += page["results"]
            if not page["next"]:
                return listed

    def create_project(self, title: str, description: str, layout: str) -> None:
        with self._talking():
            project = self._sdk.projects.create(
                title=title,
                description=description,
                label_config=layout,
                model_version=MODEL_VERSION,
                show_collab_predictions=True,
                enable_empty_annotation=True,
            )
            if project.id and project.model_version != MODEL_VERSION:
                self._sdk.projects.update(project.id, model_version=MODEL_VERSION)

    def set_layout(self, project: int, layout: str) -> None:
        with self._talking():
            self._sdk.projects.update(project, label_config=layout)

    def import_tasks(self, project: int, tasks: Sequence[Any]) -> list[int]:
        """Their ids in order, or none if the server imports in the background."""
        with self._talking():
            done = self._sdk.projects.import_tasks(project, request=tasks, return_task_ids=True)
        return sorted(getattr(done, "task_ids", None) or ())

    def set_reviewers(self, task: int, count: int) -> None:
        """The Community edition has no other way to give chosen tasks to several people."""
        self._call("PATCH", f"tasks/{task}/", {"overlap": count, "is_labeled": False}, review=True)

    def delete_tasks(self, project: int, ids: Sequence[int]) -> None:
        chosen = {"selectedItems": {"all": False, "included": list(ids)}}
        if ids:
            self._call("POST", "dm/actions", chosen, id="delete_tasks", project=project)

    def outline(self, project: int) -> Iterator[Json]:
        """Every task, with just enough to tell whether its annotations have changed.

        Pages go by id, since page numbers skip a task when another is deleted meanwhile.
        """
        last, fields = 0, "id,updated_at,total_annotations,cancelled_annotations,overlap,data"
        while page := self._tasks(project, last, include=fields):
            yield from page
            last = page[-1]["id"]

    def in_full(self, project: int, ids: Sequence[int]) -> Iterator[list[Json]]:
        """Pages of tasks, with their data, annotations and drafts."""
        fields = "id,updated_at,total_annotations,cancelled_annotations,data,annotations,drafts"
        fields += ",result,completed_by,updated_by,was_cancelled,lead_time"  # of an annotation
        for start in range(0, len(ids), _IDS_A_REQUEST):
            chosen = {"all": False, "included": ids[start : start + _IDS_A_REQUEST]}
            yield self._tasks(project, 0, chosen, include=fields, fields="all")

    def _tasks(
        self, project: int, after: int, chosen: Json | None = None, **params: object
    ) -> list[Json]:
        by_id = {
            "filter": "filter:tasks:id",
            "operator": "greater",
            "type": "Number",
            "value": after,
        }
        query = {"filters": {"conjunction": "and", "items": [by_id]}, "ordering": ["tasks:id"]}
        text = json.dumps(
            query | ({"selectedItems": chosen} if chosen else {}), separators=(",", ":")
        )
        params |= {"project": project, "page_size": _PAGE, "resolve_uri": False, "query": text}
        return list(self._call("GET", "tasks/", None, **params)["tasks"])
