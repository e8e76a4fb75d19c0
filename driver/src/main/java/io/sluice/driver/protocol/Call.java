package io.sluice.driver.protocol;

import org.jspecify.annotations.Nullable;

/**
 * A request on a statement that Avatica's {@code createStatement} made. Sending it again is safe:
 * the gateway runs each serial once and repeats its reply.
 *
 * @param serial greater than that of the statement's earlier calls; for a fetch, that of the call
 *     which opened the result
 * @param pollMillis the gateway replies within this time, if need be with no news
 * @param context absent for a client that leaves its connection's state to the gateway
 */
public record Call(
    String connection,
    int statement,
    long serial,
    int pollMillis,
    Request request,
    @Nullable CallContext context) {
  public Call(String connection, int statement, long serial, int pollMillis, Request request) {
    this(connection, statement, serial, pollMillis, request, null);
  }
}
