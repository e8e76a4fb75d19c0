/** Reads a Kafka stream by partition, through Flink's connector. */
@NullMarked
package io.sluice.flink.kafka;

import org.jspecify.annotations.NullMarked;
