/** The connection to an MQTT broker, for the source and the sink. */
@NullMarked
package io.sluice.connectors.client.mqtt;

import org.jspecify.annotations.NullMarked;
