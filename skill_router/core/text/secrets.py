"""A prompt without its secrets."""

from skill_router.core.text.reading import without_secrets

__all__ = ["without_secrets"]
