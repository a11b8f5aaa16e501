"""Which rows Findings is about, as its address says."""

from typing import Annotated, Literal

from pydantic import BaseModel, Json

from seqgpt.codebook.answers import Polarity, Source
from seqgpt_webui.findings.scope import Scope
from seqgpt_webui.pages.panel import Blank, Call
from seqgpt_webui.pages.steps.place import Opened, Place
from seqgpt_webui.store.groups import Period
from seqgpt_webui.store.search import View


class Scoped(Place):
    of: Literal["job", "project", "examples"] = "job"


class Bar(BaseModel):
    """What a click on the chart narrows the rows to."""

    title: str
    by: str = ""
    period: Period | None = None
    group: str | None = None
    by_question: str = ""
    by_field: str = ""
    job: str = ""
    sentiment: Polarity | None = None


class Narrowed(Scoped):
    search: str = ""
    # The question's name and the label.
    answer: Annotated[Json[tuple[str, str]] | None, Blank] = None
    source: Annotated[Source | None, Blank] = None
    below: Annotated[float | None, Blank] = None
    sort: Literal["row", "least_sure", "surest"] = "row"
    from_row: Annotated[int | None, Blank] = None
    bar: Annotated[Json[Bar] | None, Blank] = None

    @property
    def view(self) -> View:
        question, label = self.answer or ("", None)
        bar = self.bar or Bar(title="")
        return View(
            search=self.search.strip(),
            question=question,
            label=label,
            source=self.source,
            below=self.below,
            by=bar.by,
            period=bar.period,
            group=bar.group,
            by_question=bar.by_question,
            by_field=bar.by_field,
            job=bar.job,
            sentiment=bar.sentiment,
            from_row=self.from_row or 0,
            order=self.sort,
        )


async def scope_of(call: Call, opened: Opened) -> Scope:
    if opened.job and call.address(Scoped).of == "job":
        return Scope.of_job(opened.job)
    return await call.while_wanted(call.services.projects.scope(opened.project))


def is_growing(call: Call, opened: Opened) -> bool:
    """Whether more rows are being answered. Ask before reading them, or the last may be missed."""
    jobs = [opened.job] if opened.job and call.address(Scoped).of == "job" else opened.jobs
    return any(job.progress.state == "running" for job in jobs)
