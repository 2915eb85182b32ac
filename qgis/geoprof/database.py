"""One read-only transaction on a connection that QGIS has saved."""

from __future__ import annotations

import re
import select
from collections import deque
from pathlib import Path
from typing import Any

import psycopg2
from psycopg2.errorcodes import DATA_EXCEPTION
from psycopg2.extensions import POLL_OK, POLL_READ
from psycopg2.extras import NamedTupleCursor
from qgis.core import (
    QgsCredentials, QgsDataSourceUri, QgsProcessingException, QgsProcessingFeedback,
    QgsProviderRegistry, QgsSettings)

OLDEST_EXTENSION = (0, 2, 0)
LAST_CONNECTION = "geoprof/connection"
POLL_SECONDS = 0.05


class Cancelled(Exception):
    pass


def stop_if_cancelled(feedback: QgsProcessingFeedback) -> None:
    if feedback.isCanceled():
        raise Cancelled


def saved_connections() -> list[str]:
    settings = QgsSettings()
    settings.beginGroup("PostgreSQL/connections")
    return list(settings.childGroups())


def usual_connection() -> str | None:
    """The one that last worked, or the only one."""
    names, last = saved_connections(), QgsSettings().value(LAST_CONNECTION, "")
    return str(last) if last in names else names[0] if len(names) == 1 else None


def saved_connection(name: str) -> QgsDataSourceUri:
    if name not in saved_connections():
        raise QgsProcessingException(
            f'QGIS has no PostgreSQL connection named "{name}". Add one in the Browser panel.')
    # A new object, since those that the provider has cached belong to the window's thread.
    provider = QgsProviderRegistry.instance().providerMetadata("postgres")
    return QgsDataSourceUri(provider.createConnection(name).uri())


class Database:
    """The connection is asynchronous, so that Cancel and notices are heard during a query."""

    def __init__(self, name: str, feedback: QgsProcessingFeedback):
        self.name = name
        self.feedback = feedback
        self.connection: Any = None

    def __enter__(self) -> Database:
        uri = saved_connection(self.name)
        try:
            self._log_in(uri)
            self._begin(uri.param("session_role"))
        except BaseException:
            self.__exit__()
            raise
        QgsSettings().setValue(LAST_CONNECTION, self.name)
        return self

    def __exit__(self, *_: object) -> None:
        if self.connection:
            self.connection.close()

    def rows(self, sql: str, **values: object) -> list[Any]:
        """The query names each of the values as %(name)s."""
        stop_if_cancelled(self.feedback)
        cursor = self.connection.cursor(cursor_factory=NamedTupleCursor)
        try:
            cursor.execute(sql, values)
            self._wait(in_query=True)
        except psycopg2.Error as error:
            stop_if_cancelled(self.feedback)
            parts = [error.diag.message_primary, error.diag.message_detail, error.diag.message_hint]
            if error.pgcode == DATA_EXCEPTION:
                parts.append('In QGIS, correct or deselect the feature at fault. "Check a series" '
                             "maps those of a series.")
            raise QgsProcessingException("\n".join(filter(None, parts)) or str(error)) from None
        stop_if_cancelled(self.feedback)
        return list(cursor) if cursor.description else []

    def value(self, sql: str, **values: object) -> Any:
        return self.rows(sql, **values)[0][0]

    def _wait(self, in_query: bool) -> None:
        while True:
            try:
                state = self.connection.poll()
            finally:
                while self.connection.notices:
                    self.feedback.pushWarning(self.connection.notices.popleft().strip())
            if state == POLL_OK:
                return
            if not in_query:
                stop_if_cancelled(self.feedback)
            elif self.feedback.isCanceled():
                # On every turn, since a server ignores a request that comes before the query.
                self.connection.cancel()
            socket = [self.connection.fileno()]
            readers, writers = (socket, []) if state == POLL_READ else ([], socket)
            # libpq must not be polled while it connects until the socket is ready.
            while not any(select.select(readers, writers, socket, POLL_SECONDS)):
                if self.feedback.isCanceled():
                    break

    def _connect(self, uri: QgsDataSourceUri) -> None:
        expanded = uri.connectionInfo(True)
        try:
            self.connection = psycopg2.connect(expanded, async_=True, client_encoding="UTF8",
                                               fallback_application_name="geoprof for QGIS")
            self.connection.notices = deque()
            self._wait(in_query=False)
        finally:
            # For a login by certificate, QGIS copies the key to a file, for us to remove.
            for key in "sslcert", "sslkey", "sslrootcert":
                copy = Path(QgsDataSourceUri(expanded).param(key))
                if copy.name.startswith("tmppki_") and not uri.param(key):
                    copy.chmod(0o600)
                    copy.unlink()

    def _log_in(self, uri: QgsDataSourceUri) -> None:
        """Asks for a password that was not saved, and remembers it, as QGIS's own layers do."""
        realm, credentials = uri.connectionInfo(False), QgsCredentials.instance()
        typed = False
        while True:
            try:
                self._connect(uri)
                break
            except psycopg2.Error as error:
                self.__exit__()
                typed = "password" in str(error)
                if typed:
                    typed, user, password = credentials.get(
                        realm, uri.username(), uri.password(), str(error))
                if not typed or (user, password) == (uri.username(), uri.password()):
                    raise QgsProcessingException(
                        f'Could not connect to "{self.name}": {error}') from None
                uri.setUsername(user)
                uri.setPassword(password)
        if typed:
            credentials.put(realm, uri.username(), uri.password())

    def _begin(self, role: str) -> None:
        self.rows("BEGIN READ ONLY; SET LOCAL search_path = pg_catalog; SET LOCAL jit = off;"
                  "SET LOCAL client_min_messages = notice")
        if role:
            self.rows("SELECT set_config('role', %(role)s, true)", role=role)
        extensions = {row.extname: row for row in self.rows(
            "SELECT extname, extversion, extnamespace::regnamespace::text AS schema "
            "FROM pg_extension WHERE extname IN ('geoprof', 'postgis')")}
        if "geoprof" not in extensions:
            raise QgsProcessingException(
                f'The database of "{self.name}" does not have the geoprof extension. Choose another'
                " connection, or ask its administrator to run: CREATE EXTENSION geoprof CASCADE")
        version = extensions["geoprof"].extversion
        if tuple(map(int, re.findall(r"\d+", version))) < OLDEST_EXTENSION:
            raise QgsProcessingException(
                f'The database of "{self.name}" has geoprof {version}, and this plugin needs '
                f"{'.'.join(map(str, OLDEST_EXTENSION))} or later. Ask its administrator to "
                "install that and run: ALTER EXTENSION geoprof UPDATE")
        self.rows("SELECT set_config('search_path', %(path)s, true)",
                  path=", ".join(row.schema for row in extensions.values()))
