/** The source that reads a Kafka topic. */
@NullMarked
package io.sluice.connectors.source.kafka;

import org.jspecify.annotations.NullMarked;
