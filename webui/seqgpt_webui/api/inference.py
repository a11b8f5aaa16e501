"""Routes that ask the model, and the one that says whether it can be asked."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Response
from fastapi import Request as HttpRequest

from seqgpt.codebook.answers import Classification, Extraction, Generation, Translation
from seqgpt.codebook.book import Codebook
from seqgpt.codebook.questions import Choice, Generate, Translate, Values
from seqgpt.engine.request import Reply, Request
from seqgpt_webui.api import schemas
from seqgpt_webui.api.dependencies import TheVisitor
from seqgpt_webui.api.errors import HUGGING_FACE_ROUTE, HuggingFaceErrorBody, documented
from seqgpt_webui.api.hugging_face import ZeroShot, ZeroShotBody, ZeroShotScore
from seqgpt_webui.gateway import while_connected
from seqgpt_webui.services import Services

_ERROR_STATUSES = (413, 422, 429, 503, 504)


def inference_routes(services: Services) -> APIRouter:
    router = APIRouter(tags=["Inference"], responses=documented(*_ERROR_STATUSES))

    async def asking(
        http: HttpRequest, response: Response
    ) -> Callable[[Request], Awaitable[Reply]]:
        async def ask(request: Request) -> Reply:
            return _noted(await services.gateway.answer(request, http), response)

        return ask

    Model = Annotated[Callable[[Request], Awaitable[Reply]], Depends(asking)]  # noqa: N806

    @router.post("/v1/analyze", response_model=schemas.ReplyBody[schemas.Analysis])
    async def analyze(
        body: schemas.AnalyzeBody,
        ask: Model,
        visitor: TheVisitor,
        http: HttpRequest,
        response: Response,
    ) -> Any:
        """Answer every question of a codebook, or of a project with all that it has learnt."""
        if body.project is None:
            reply = await ask(body.request(Codebook.from_data(body.codebook)))
        else:
            answering = services.answer(visitor, body.project, body.given, use_cache=body.cache)
            reply = _noted(await while_connected(http, answering), response)
        return vars(reply) | {"results": [{"answers": answers} for answers in reply.results]}

    @router.post("/v1/classify", response_model=schemas.ReplyBody[Classification])
    async def classify(body: schemas.ClassifyBody, ask: Model) -> Any:
        """Choose among the labels, with a probability for each."""
        return (await ask(body.request(Choice.from_form(vars(body))))).flattened()

    @router.post("/v1/extract", response_model=schemas.ReplyBody[Extraction])
    async def extract(body: schemas.ExtractBody, ask: Model) -> Any:
        """Find each field's values. Offsets are code points, and the end is exclusive."""
        return (await ask(body.request(Values.from_form(vars(body))))).flattened()

    @router.post("/v1/generate", response_model=schemas.ReplyBody[Generation])
    async def generate(body: schemas.GenerateBody, ask: Model) -> Any:
        """Continue a prompt greedily."""
        request = Request.of(Generate.from_form(vars(body)), body.prompt, use_cache=body.cache)
        return (await ask(request)).flattened()

    @router.post("/v1/translate", response_model=schemas.ReplyBody[Translation])
    async def translate(body: schemas.TranslateBody, ask: Model) -> Any:
        """Translate, if the served model can."""
        return (await ask(body.request(Translate.from_form(vars(body))))).flattened()

    @router.post("/translate", response_model_exclude_none=True)
    async def translate_one(body: schemas.ScriptText, ask: Model) -> schemas.ScriptTranslation:
        """The shape that scripts for Hunyuan MT pages call."""
        (one,) = (await ask(Request.of(Translate(body.tgt_lang, body.src_lang), body.text))).answers
        return schemas.ScriptTranslation(translated_text=one.text, warnings=one.warnings or None)

    @router.post("/api/translate-batch", response_model_exclude_none=True)
    async def translate_many(body: schemas.ScriptTexts, ask: Model) -> schemas.ScriptTranslations:
        """Likewise. A text that failed is empty, and `warnings` says why."""
        reply = await ask(Request.of(Translate(body.tgt_lang, body.src_lang), body.texts))
        texts, warnings = [a.text for a in reply.answers], [a.warnings for a in reply.answers]
        return schemas.ScriptTranslations(
            results=texts, warnings=warnings if any(warnings) else None
        )

    @router.post("/run")
    async def run(body: schemas.RunBody, ask: Model) -> schemas.RunReply:
        """The shortest way to classify, for runbooks."""
        text, labels = body.data
        (answer,) = (await ask(Request.of(Choice(labels), text))).answers
        return schemas.RunReply(data=(answer.label,))

    @router.post(
        HUGGING_FACE_ROUTE, responses=documented(*_ERROR_STATUSES, body=HuggingFaceErrorBody)
    )
    async def zero_shot(body: ZeroShotBody, ask: Model) -> list[ZeroShotScore]:
        """What huggingface_hub's InferenceClient calls."""
        task = ZeroShot.of(body.parameters)
        (answer,) = (await ask(Request.of(task.question, body.inputs))).answers
        return task.scores(answer)

    return router


def _noted(reply: Reply, response: Response) -> Reply:
    stages = (f"{stage};dur={ms}" for stage, ms in asdict(reply.timing_ms).items())
    response.headers["Server-Timing"] = ", ".join(stages)
    response.headers["X-Request-Id"] = reply.id
    return reply
