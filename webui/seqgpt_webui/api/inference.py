"""Routes that ask the model, and the one that says whether it can be asked."""

from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Response
from fastapi import Request as HttpRequest

from seqgpt.requests import Classify, Extract, Generate, Request, Translate
from seqgpt.results import Classification, Extraction, Generation, Translation
from seqgpt_webui.api import schemas
from seqgpt_webui.api.errors import documented
from seqgpt_webui.gateway import Gateway


def inference_routes(gateway: Gateway) -> APIRouter:
    router = APIRouter(tags=["Inference"], responses=documented(413, 422, 429, 503, 504))

    async def answer(request: Request, http: HttpRequest, response: Response) -> Any:
        reply = await gateway.answer(request, http)
        stages = (f"{stage};dur={ms}" for stage, ms in asdict(reply.timing_ms).items())
        response.headers["Server-Timing"] = ", ".join(stages)
        response.headers["X-Request-Id"] = reply.id
        return reply

    @router.post("/v1/classify", response_model=schemas.ReplyBody[Classification])
    async def classify(body: schemas.ClassifyBody, http: HttpRequest, response: Response) -> Any:
        """Choose among the labels, with a probability for each."""
        task = Classify(body.labels, body.multi_label, body.min_confidence, body.shortlist)
        return await answer(body.request(task), http, response)

    @router.post("/v1/extract", response_model=schemas.ReplyBody[Extraction])
    async def extract(body: schemas.ExtractBody, http: HttpRequest, response: Response) -> Any:
        """Find each field's values. Offsets are code points, and the end is exclusive."""
        return await answer(
            body.request(Extract(body.fields, body.absent_threshold)), http, response
        )

    @router.post("/v1/generate", response_model=schemas.ReplyBody[Generation])
    async def generate(body: schemas.GenerateBody, http: HttpRequest, response: Response) -> Any:
        """Continue a prompt greedily."""
        request = Request.of(Generate(body.max_new_tokens), body.prompt, use_cache=body.cache)
        return await answer(request, http, response)

    @router.post("/v1/translate", response_model=schemas.ReplyBody[Translation])
    async def translate(body: schemas.TranslateBody, http: HttpRequest, response: Response) -> Any:
        """Translate, if the served model can."""
        return await answer(body.request(Translate(body.source, body.target)), http, response)

    @router.post("/translate", response_model_exclude_none=True)
    async def translate_one(
        body: schemas.ScriptText, http: HttpRequest, response: Response
    ) -> schemas.ScriptTranslation:
        """The shape that scripts for Hunyuan MT pages call."""
        request = Request.of(Translate(body.src_lang, body.tgt_lang), body.text)
        (result,) = (await answer(request, http, response)).results
        return schemas.ScriptTranslation(
            translated_text=result.text, warnings=result.warnings or None
        )

    @router.post("/api/translate-batch", response_model_exclude_none=True)
    async def translate_many(
        body: schemas.ScriptTexts, http: HttpRequest, response: Response
    ) -> schemas.ScriptTranslations:
        """Likewise. A text that failed is empty, and `warnings` says why."""
        request = Request.of(Translate(body.src_lang, body.tgt_lang), body.texts)
        results = (await answer(request, http, response)).results
        warnings = [result.warnings for result in results]
        return schemas.ScriptTranslations(
            results=[result.text for result in results],
            warnings=warnings if any(warnings) else None,
        )

    @router.post("/run")
    async def run(body: schemas.RunBody, http: HttpRequest, response: Response) -> schemas.RunReply:
        """The shortest way to classify, for runbooks."""
        text, labels = body.data
        reply = await answer(Request.of(Classify(labels), text), http, response)
        return schemas.RunReply(data=(reply.results[0].label,))

    @router.post("/hf/zero-shot-classification")
    async def zero_shot(
        body: schemas.ZeroShotBody, http: HttpRequest, response: Response
    ) -> list[schemas.ZeroShotScore]:
        """What huggingface_hub's InferenceClient calls."""
        task = Classify(body.parameters.candidate_labels, bool(body.parameters.multi_label))
        reply = await answer(Request.of(task, body.inputs), http, response)
        scores = reply.results[0].scores
        return [schemas.ZeroShotScore(label=label, score=scores[label]) for label in scores]

    return router
