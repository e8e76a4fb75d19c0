package io.sluice.driver.remote;

import io.sluice.driver.protocol.Call;
import io.sluice.driver.protocol.Protocol;
import io.sluice.driver.protocol.Request;
import io.sluice.driver.protocol.Wait;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Sends small calls over a {@link CallSocket} while they come in quick succession, as that costs a
 * tenth of a POST. Whatever is slow or fails here is left to a POST, since a gateway runs a call
 * once however often it arrives. Safe for many threads.
 */
final class QuickCalls {
  /** A call notices a cancel or an interrupt only after so long. */
  private static final int TIMEOUT_MILLIS = 200;

  /** A socket is opened for so many calls between two ticks. */
  private static final int CALLS_PER_TICK = 8;

  private static final int IDLE_TICKS = 10;

  /** After a socket that never worked: the gateway has no room, or a proxy takes only HTTP. */
  private static final int REFUSED_TICKS = 100;

  private final Endpoint gateway;

  /** Guards the fields below. Only {@link #close} waits for it. */
  private final ReentrantLock turn = new ReentrantLock();

  private @Nullable CallSocket socket;
  private int calls;
  private int idleTicks;
  private int refusedTicks;
  private boolean closed;

  QuickCalls(Endpoint gateway) {
    this.gateway = gateway;
  }

  /** The reply, or null if the call is to be posted. */
  byte @Nullable [] send(Call call, ByteBuffer message, Wait wait) throws SQLException {
    // A fetch may wait for rows, and a short network timeout leaves no time for two attempts.
    if (call.request() instanceof Request.Fetch
        || call.pollMillis() < Protocol.POLL_MILLIS
        || message.remaining() > Protocol.SOCKET_CALL_BYTES
        || !turn.tryLock()) {
      return null;
    }
    try {
      calls++;
      return socket != null || (calls >= CALLS_PER_TICK && refusedTicks == 0 && !closed)
          ? exchange(message, wait)
          : null;
    } finally {
      turn.unlock();
    }
  }

  /** Called ten times a second. */
  void tick() {
    if (turn.tryLock()) {
      try {
        idleTicks = calls == 0 ? idleTicks + 1 : 0;
        refusedTicks = Math.max(0, refusedTicks - 1);
        calls = 0;
        if (idleTicks == IDLE_TICKS) {
          discard();
        }
      } finally {
        turn.unlock();
      }
    }
  }

  void close() {
    turn.lock();
    try {
      closed = true;
      discard();
    } finally {
      turn.unlock();
    }
  }

  private byte @Nullable [] exchange(ByteBuffer message, Wait wait) throws SQLException {
    boolean isNew = socket == null;
    try {
      if (socket == null) {
        socket = CallSocket.open(gateway, TIMEOUT_MILLIS);
      }
      wait.check();
      return socket.exchange(message);
    } catch (IOException e) {
      if (socket != null) {
        wait.noteDelivery();
      }
      refusedTicks = isNew ? REFUSED_TICKS : 0;
      calls = 0;
      discard();
      return null;
    }
  }

  private void discard() {
    try (CallSocket unused = socket) {
      socket = null;
    } catch (IOException alreadyBroken) {
      // It is of no use either way.
    }
  }
}
