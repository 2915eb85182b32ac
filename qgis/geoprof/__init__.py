"""A Processing provider that sends features to the geoprof extension and maps its answers."""

from .plugin import Plugin


def classFactory(_interface: object) -> Plugin:
    return Plugin()
