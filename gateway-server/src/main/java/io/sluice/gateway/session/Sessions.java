package io.sluice.gateway.session;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Units;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.url.DriverProperty;
import io.sluice.gateway.settings.Setting;
import io.sluice.gateway.settings.Settings;
import io.sluice.gateway.wire.Failures;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The connections to one engine. Safe for many threads. */
public final class Sessions implements AutoCloseable {
  private static final int MAX_CONNECTIONS = 100_000;

  /** An idle connection outlives its queries by far, because stock clients send no heartbeat. */
  private static final int LEASES_PER_CONNECTION = 60;

  private static final Reply.Failure STOPPING =
      Failures.of(ErrorCode.CONNECTION_LOST, "The gateway is stopping");

  private final Settings settings;
  private final Map<String, ClientSession> sessions = new ConcurrentHashMap<>();
  private boolean closed;

  public Sessions(Settings settings) {
    this.settings = settings;
  }

  /** Opens a connection, unless it is open already. */
  public synchronized void open(String id, Map<String, String> properties) {
    if (closed) {
      throw new SluiceException(ErrorCode.CONNECTION_LOST, STOPPING.message());
    }
    if (sessions.size() >= MAX_CONNECTIONS) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "The gateway has "
              + MAX_CONNECTIONS
              + " open connections. Close those that are not in use");
    }
    sessions.computeIfAbsent(id, key -> new ClientSession(settings, maxStreamMillis(properties)));
  }

  /** The connection, whose lease this renews. */
  public ClientSession get(@Nullable String id) {
    ClientSession session = id == null ? null : sessions.get(id);
    if (session == null) {
      throw new SluiceException(
          ErrorCode.CONNECTION_LOST,
          "The gateway does not know this connection: it was closed or idle for too long, or the"
              + " gateway has restarted. Connect again");
    }
    session.renewLease();
    return session;
  }

  /** Closes a connection, unless it is closed already. */
  public void close(String id) {
    ClientSession session = sessions.remove(id);
    if (session != null) {
      session.close(Failures.of(ErrorCode.CONNECTION_LOST, "The connection was closed"));
    }
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    sessions.values().forEach(session -> session.close(STOPPING));
    sessions.clear();
  }

  /**
   * Frees what clients that have gone silent hold. Embedded clients cannot vanish, and need none.
   */
  public void expireLeases() {
    long lease = settings.number(Setting.CLIENT_LEASE);
    Reply.Failure expired =
        Failures.of(
            ErrorCode.CONNECTION_LOST,
            "The query was stopped because its client was silent for "
                + settings.describe(Setting.CLIENT_LEASE)
                + ". Run it again");
    sessions.forEach(
        (id, session) -> {
          long silence = session.silentMillis();
          if (silence > LEASES_PER_CONNECTION * lease) {
            close(id);
          } else if (silence > lease) {
            session.discardResults(expired);
          }
        });
  }

  private static OptionalLong maxStreamMillis(Map<String, String> properties) {
    String key = DriverProperty.MAX_STREAM_TIME.key();
    String text = properties.get(key);
    if (text == null) {
      return OptionalLong.empty();
    }
    long millis = Units.DURATION.parse(text).orElse(-1);
    if (millis < 0) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE,
          "%s is '%s', but must be a duration such as 500ms or 30s".formatted(key, text));
    }
    return millis == 0 ? OptionalLong.empty() : OptionalLong.of(millis);
  }
}
