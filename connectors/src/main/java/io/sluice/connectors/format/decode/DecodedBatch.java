package io.sluice.connectors.format.decode;

import io.sluice.connectors.spi.Message;
import io.sluice.core.batch.Rows;
import java.util.List;

/**
 * What a list of messages decoded to. Everything is in the order of arrival.
 *
 * @param rowMessages for each row, the message that it came from
 */
public record DecodedBatch(
    Rows rows, List<Message> rowMessages, List<Rejection> rejections, List<FieldFault> faults) {}
