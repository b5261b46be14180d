"""The application: its routes behind their guards, and every failure as one sentence."""

import asyncio
import logging
from http import HTTPStatus
from importlib.metadata import version

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from localfact.errors import LocalfactError
from localfact.report.paste import paste_page
from localfact.server.access import Access
from localfact.server.batching import QueueFull
from localfact.server.factool_routes import factool_routes
from localfact.server.routes import own_routes
from localfact.server.schemas import Health, complete_document, failures
from localfact.server.service import Service

_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_NO_ROUTE = {
    404: "There is no such route; /openapi.json lists them.",
    405: "The route does not take this method; /openapi.json gives the one that it does.",
}
_log = logging.getLogger(__name__)


def create_app(service: Service, access: Access) -> FastAPI:
    app = FastAPI(
        title="localfact",
        version=version("localfact"),
        docs_url=None,  # both of FastAPI's pages load scripts from a CDN
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        # Left alone, FastAPI feeds any OpenTelemetry provider in the process, and variables can make it export.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.batcher = service.batcher
    page = paste_page()

    @app.get("/", include_in_schema=False)
    async def paste() -> Response:
        return HTMLResponse(page.html, headers={"Content-Security-Policy": page.policy})

    @app.get("/health", openapi_extra={"security": []})
    async def health() -> Health:
        """The server listens only once its models are loaded."""
        signature, waiting = service.checker.signature, service.batcher.waiting
        return Health(status="ok", version=app.version, signature=signature, waiting=waiting)

    guards = [Depends(access.require_own_site), Depends(access.require_key)]
    for router in (own_routes(service), factool_routes(service)):
        app.include_router(router, dependencies=guards, responses=failures())
    app.add_exception_handler(RequestValidationError, _explain)
    app.add_exception_handler(HTTPException, _explain)
    app.add_middleware(_Middleware, access=access)
    complete_document(app, has_key=access.key is not None)
    return app


class _Middleware:
    """What holds for every request, whatever its route."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)
        try:
            self._access.require_own_host(request)
            await self._app(scope, receive, send_with_headers)
        except ClientDisconnect:
            return None
        except asyncio.CancelledError:
            stopped = LocalfactError("The server was stopped before this request was done; send it again later.")
            await _explain(request, stopped)(scope, receive, send_with_headers)
        except Exception as error:
            await _explain(request, error)(scope, receive, send_with_headers)


def _explain(request: Request, error: Exception) -> Response:
    headers: dict[str, str] = {}
    match error:
        case HTTPException():
            status, detail, headers = error.status_code, error.detail, dict(error.headers or {})
            detail = _NO_ROUTE.get(status, detail) if detail == HTTPStatus(status).phrase else detail
        case RequestValidationError():
            faults = "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
            status, detail = 422, f"Mend the address of the request: {faults}."
        case QueueFull():
            status, detail, headers = 429, "The queue is full; try again in a moment.", {"Retry-After": "1"}
        case LocalfactError():
            status, detail = 503, str(error)
        case _:
            status, detail = 500, f"The server failed with {type(error).__name__}; its log shows where."
    if status >= 500:
        _log.error("A request was answered with status %d.", status, exc_info=error)
    return JSONResponse({"detail": detail}, status, headers)
