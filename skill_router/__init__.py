"""Pick the skills that fit a prompt. These names are the public API: docs/reference/python.md."""

__version__ = "0.3.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skill_router.api import explain_edge as explain_edge
    from skill_router.api import explain_result as explain_result
    from skill_router.api import explain_selection as explain_selection
    from skill_router.api import explain_trace as explain_trace
    from skill_router.api import read_results as read_results
    from skill_router.api import route as route
    from skill_router.api import trace_route as trace_route
    from skill_router.base.errors import RouterError as RouterError
    from skill_router.core.state.history import read_trace as read_trace
    from skill_router.core.trace import Route as Route
    from skill_router.core.trace import Trace as Trace
    from skill_router.tools.explain.reasoning import Reasoning as Reasoning
    from skill_router.tools.explain.results import Result as Result
    from skill_router.tools.find.finder import find_downloads as find_downloads
    from skill_router.tools.find.results import SearchFailed as SearchFailed

# Imported on first use, since the hook loads this module too.
_HOMES = {
    "route": "api",
    "trace_route": "api",
    "read_trace": "core.state.history",
    "read_results": "api",
    "explain_trace": "api",
    "explain_selection": "api",
    "explain_edge": "api",
    "explain_result": "api",
    "find_downloads": "tools.find.finder",
    "Reasoning": "tools.explain.reasoning",
    "Result": "tools.explain.results",
    "RouterError": "base.errors",
    "SearchFailed": "tools.find.results",
    "Route": "core.trace",
    "Trace": "core.trace",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(__import__(f"{__name__}.{_HOMES[name]}", fromlist=[name]), name)
