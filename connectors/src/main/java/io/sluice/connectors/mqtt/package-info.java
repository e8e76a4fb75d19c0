/** The MQTT source. */
@NullMarked
package io.sluice.connectors.mqtt;

import org.jspecify.annotations.NullMarked;
