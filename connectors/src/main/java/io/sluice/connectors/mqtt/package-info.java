/** The MQTT source and sink. */
@NullMarked
package io.sluice.connectors.mqtt;

import org.jspecify.annotations.NullMarked;
