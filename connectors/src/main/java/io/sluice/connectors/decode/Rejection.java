package io.sluice.connectors.decode;

import io.sluice.connectors.spi.Message;

/**
 * A message that gave no rows.
 *
 * @param rowsBefore how many rows of the batch came from earlier messages
 */
public record Rejection(String reason, Message message, int rowsBefore) {}
