package io.sluice.connectors.spi;

/**
 * Where a source goes on after a message.
 *
 * @param partition one of the source's ordered sequences of messages
 * @param offset has a meaning only to the source, which gets it back in a {@link Resumption}
 */
public record Position(String partition, String offset) {}
