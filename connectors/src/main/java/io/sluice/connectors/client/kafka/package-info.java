/** The connection to a Kafka cluster, for the source and the sink. */
@NullMarked
package io.sluice.connectors.client.kafka;

import org.jspecify.annotations.NullMarked;
