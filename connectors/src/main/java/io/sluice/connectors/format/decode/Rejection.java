package io.sluice.connectors.format.decode;

import io.sluice.connectors.spi.Message;

/** A message that gave no rows. */
public record Rejection(String reason, Message message) {}
