package io.sluice.driver.session;

import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A connection as one run of a gateway knows it, with the statements that it has there. A session
 * that outlives a restart takes a new one, so no late copy of an old call can run again.
 */
final class GatewayConnection {
  private static final int MAX_IDLE_STATEMENTS = 4;

  /** Random, so that nobody can guess the address of this connection's results. */
  final String id = UUID.randomUUID().toString();

  final BlockingQueue<Integer> idleStatements = new ArrayBlockingQueue<>(MAX_IDLE_STATEMENTS);
  final Set<Integer> statementsToClose = ConcurrentHashMap.newKeySet();
}
