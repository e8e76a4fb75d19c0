package io.sluice.driver.protocol;

/**
 * A request on a statement that Avatica's {@code createStatement} made. Sending it again is safe:
 * the gateway runs each serial once and repeats its reply.
 *
 * @param serial greater than that of the statement's earlier calls; for a fetch, that of the call
 *     which opened the result
 * @param pollMillis the gateway replies within this time, if need be with no news
 */
public record Call(
    String connection, int statement, long serial, int pollMillis, Request request) {}
