/** The sink that writes to a Kafka topic. */
@NullMarked
package io.sluice.connectors.sink.kafka;

import org.jspecify.annotations.NullMarked;
