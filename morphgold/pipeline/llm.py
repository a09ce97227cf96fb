"""`Workspace.llm`: having a language model check predictions."""

from typing import Any

import polars as pl

from morphgold.errors import member
from morphgold.morphology.analysis import Depth
from morphgold.pipeline import verifying
from morphgold.pipeline.project import Project
from morphgold.verify.llm import summary
from morphgold.verify.llm.budget import Budget
from morphgold.verify.llm.session import Session


class Llm:
    """Further `options` are the settings of `[verify]`."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def verify(
        self,
        lang: str,
        *,
        limit: int | None = None,
        budget: float | None = None,
        everything: bool = False,
        retry_open: bool = False,
        batch: bool = False,
        wait: bool = False,
        ignore_harm: bool = False,
        depth: str = "full",
        **options: Any,
    ) -> verifying.Verification:
        """Have an LLM confirm, correct or reject predictions."""
        session = self._session(lang, depth, options, budget, batch)
        session.watch_for_harm = not ignore_harm
        scope = verifying.Scope(limit, everything, retry_open)
        if batch:
            return verifying.verify_in_batches(self._project, session, scope, wait)
        return verifying.verify(self._project, session, scope)

    def estimate(
        self,
        lang: str,
        *,
        limit: int | None = None,
        everything: bool = False,
        retry_open: bool = False,
        depth: str = "full",
        **options: Any,
    ) -> verifying.Estimate:
        """What `verify` would send and cost. It needs no key, and changes nothing."""
        scope = verifying.Scope(limit, everything, retry_open)
        return verifying.estimate(self._project, self._session(lang, depth, options), scope)

    def retract(self, lang: str, *, model: str | None = None) -> int:
        """Withdraw all answers of a model, by default the configured one. Returns how many."""
        return verifying.retract(self._project, lang, model or self._project.settings.verify.model)

    def evaluate(self, lang: str) -> pl.DataFrame:
        """Answers, cost and accuracy for each model and prompt."""
        return summary.by_model(self._project.store, lang)

    def queue(self, lang: str) -> pl.DataFrame:
        """The words that an LLM disputed or left open, and that wait for a person."""
        return verifying.queue(self._project, lang)

    def _session(
        self,
        lang: str,
        depth: str,
        given: dict[str, Any],
        budget: float | None = None,
        batch: bool = False,
    ) -> Session:
        project = self._project
        project.require(lang)
        options = project.settings.verify_options(**given)
        money = Budget(options, budget, batch=batch)
        return Session(
            project.store, lang, project.pack(lang), member(Depth, depth), options, money
        )
