"""The API as a whole: how bodies are parsed, and how every error becomes one sentence."""

import functools
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI, Swagger
from ninja.errors import HttpError, ValidationError
from ninja.openapi.schema import OpenAPISchema
from ninja.parser import Parser
from pydantic_core import from_json

from checklists.assessments.actions import IdTaken
from scoring.errors import BadInput
from weighin.api import assessments, cards, results
from weighin.api.gate import Bearer, error


class StrictJson(Parser):
    """Unlike the standard library's parser, this refuses NaN, deep nesting and broken Unicode."""

    def parse_body(self, request: HttpRequest) -> Any:
        return from_json(request.body, allow_inf_nan=False)


class Api(NinjaAPI):
    """Anyone may ask for the schema, and it changes only with the code, so it is made once."""

    @functools.cache  # noqa: B019
    def _schema(self, path_prefix: str) -> OpenAPISchema:
        return super().get_openapi_schema(path_prefix=path_prefix)

    def get_openapi_schema(self, *, path_prefix: str | None = None, path_params: Any = None) -> OpenAPISchema:
        return self._schema(self.get_root_path(path_params or {}) if path_prefix is None else path_prefix)


api = Api(
    title="Weighin API",
    version="1",
    description="A token belongs to one checklist. Its admins make tokens under Manage, then API tokens.",
    urls_namespace="api",
    auth=Bearer(),
    parser=StrictJson(),
    docs=Swagger(settings={"validatorUrl": None, "syntaxHighlight": False}),
)
for area in (cards, assessments, results):
    api.add_router("", area.router)


@api.exception_handler(BadInput)
def _refused(request: HttpRequest, refusal: BadInput) -> HttpResponse:
    return error(409 if isinstance(refusal, IdTaken) else 422, str(refusal))


@api.exception_handler(PermissionDenied)
def _forbidden(request: HttpRequest, _: PermissionDenied) -> HttpResponse:
    return error(403, "This token may not do that.")


@api.exception_handler(Http404)
def _absent(request: HttpRequest, reason: Http404) -> HttpResponse:
    return error(404, str(reason))


@api.exception_handler(RequestDataTooBig)
def _too_big(request: HttpRequest, _: BaseException) -> HttpResponse:
    return error(413, f"A request can be {settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 10**6} MB at most.")


@api.exception_handler(HttpError)
def _unparsed(request: HttpRequest, fault: HttpError) -> HttpResponse:
    if isinstance(cause := fault.__cause__, ValueError):
        return error(400, f"The body is not valid JSON: {cause}.")
    return error(fault.status_code, str(fault))


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, invalid: ValidationError) -> HttpResponse:
    first = invalid.errors[0]
    source, *path = first["loc"]
    # The body's first step is the name of our own parameter, which means nothing to the sender.
    place = ".".join(str(step)[:100] for step in (path[1:] if source == "body" else path[-1:])) or source
    return error(422, f"{place}: {first['msg'].removeprefix('Value error, ')}.")
