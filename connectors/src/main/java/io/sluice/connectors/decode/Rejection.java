package io.sluice.connectors.decode;

import io.sluice.connectors.spi.Message;

/** A message that gave no rows. */
public record Rejection(String reason, Message message) {}
