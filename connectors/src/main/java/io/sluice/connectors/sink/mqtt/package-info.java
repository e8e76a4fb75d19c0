/** The sink that publishes to an MQTT topic. */
@NullMarked
package io.sluice.connectors.sink.mqtt;

import org.jspecify.annotations.NullMarked;
