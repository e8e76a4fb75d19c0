/** The source that subscribes to MQTT topics. */
@NullMarked
package io.sluice.connectors.source.mqtt;

import org.jspecify.annotations.NullMarked;
