package io.sluice.gateway.session;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Units;
import io.sluice.driver.protocol.Protocol;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.url.DriverProperty;
import io.sluice.engine.api.Caller;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.wire.Failures;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The connections to one engine, as one user sees them. Safe for many threads. */
public final class Sessions implements AutoCloseable {
  private static final int MAX_CONNECTIONS = 100_000;

  /** An idle connection outlives its queries by far, because stock clients send no heartbeat. */
  private static final int LEASES_PER_CONNECTION = 60;

  /** How long a silent client keeps the turn to write to tables while another waits for it. */
  private static final long TURN_LEASE_MILLIS = 5L * Protocol.TRANSACTION_HEARTBEAT_MILLIS;

  private static final Reply.Failure STOPPING =
      Failures.of(ErrorCode.CONNECTION_LOST, "The gateway is stopping");

  /** With the user in it, an id leads another user nowhere. */
  private record Key(String user, String id) {}

  private final Settings settings;
  private final Map<Key, ClientSession> sessions;
  private final AtomicBoolean closed;
  private final String user;

  public Sessions(Settings settings) {
    this(settings, new ConcurrentHashMap<>(), new AtomicBoolean(), Caller.ANONYMOUS.name());
  }

  private Sessions(
      Settings settings, Map<Key, ClientSession> sessions, AtomicBoolean closed, String user) {
    this.settings = settings;
    this.sessions = sessions;
    this.closed = closed;
    this.user = user;
  }

  /** The same connections, of which only the caller's can be reached by id. */
  public Sessions as(Caller caller) {
    return new Sessions(settings, sessions, closed, caller.name());
  }

  /** Of all users. */
  public int count() {
    return sessions.size();
  }

  /** Opens a connection, unless it is open already. */
  public void open(String id, Map<String, String> properties) {
    synchronized (sessions) {
      if (closed.get()) {
        throw new SluiceException(ErrorCode.CONNECTION_LOST, STOPPING.message());
      }
      if (sessions.size() >= MAX_CONNECTIONS) {
        throw new SluiceException(
            ErrorCode.LIMIT_EXCEEDED,
            "The gateway has "
                + MAX_CONNECTIONS
                + " open connections. Close those that are not in use");
      }
      sessions.computeIfAbsent(
          new Key(user, id), key -> new ClientSession(settings, maxStreamMillis(properties)));
    }
  }

  /** The connection, whose lease this renews. */
  public ClientSession get(@Nullable String id) {
    ClientSession session = id == null ? null : sessions.get(new Key(user, id));
    if (session == null) {
      throw new SluiceException(
          ErrorCode.CONNECTION_LOST,
          "The gateway does not know this connection: it was closed or idle for too long, or the"
              + " gateway has restarted. Connect again");
    }
    session.renewLease();
    return session;
  }

  /**
   * Closes a connection, unless it is closed already. The future completes when its queries are no
   * longer listed.
   */
  public CompletableFuture<?> close(String id) {
    return close(new Key(user, id));
  }

  private CompletableFuture<?> close(Key key) {
    ClientSession session = sessions.remove(key);
    return session == null
        ? CompletableFuture.completedFuture(true)
        : session.close(Failures.of(ErrorCode.CONNECTION_LOST, "The connection was closed"));
  }

  @Override
  public void close() {
    synchronized (sessions) {
      closed.set(true);
    }
    for (ClientSession session : sessions.values()) {
      var unused = session.close(STOPPING);
    }
    sessions.clear();
  }

  /**
   * Frees what clients that have gone silent hold. Embedded clients cannot vanish, and need none.
   */
  public void expireLeases(boolean turnWanted) {
    long lease = settings.number(Setting.CLIENT_LEASE);
    Reply.Failure expired =
        Failures.of(
            ErrorCode.CONNECTION_LOST,
            "The query was stopped because its client was silent for "
                + settings.describe(Setting.CLIENT_LEASE)
                + ". Run it again");
    sessions.forEach(
        (key, session) -> {
          long silence = session.silentMillis();
          if (silence > LEASES_PER_CONNECTION * lease) {
            var unused = close(key);
          } else if (silence > lease) {
            session.discardResults(expired);
            session
                .transaction()
                .failIfIdle(
                    lease, "its client was silent for " + settings.describe(Setting.CLIENT_LEASE));
          } else if (turnWanted
              && silence > TURN_LEASE_MILLIS
              && session.transaction().holdsTurn()) {
            session
                .transaction()
                .failIfIdle(
                    TURN_LEASE_MILLIS,
                    "its client was silent for %d s while another waited to write"
                        .formatted(TURN_LEASE_MILLIS / 1000));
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
