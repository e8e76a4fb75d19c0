package io.sluice.connectors.support;

/**
 * One encoded row and where it goes, such as a topic. Its body is compared by identity, so only a
 * list that is sent again after a failure equals an earlier one.
 */
@SuppressWarnings("ArrayRecordComponent")
public record Payload<A>(A address, byte[] body) {}
