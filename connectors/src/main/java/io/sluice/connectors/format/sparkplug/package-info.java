/** Sparkplug B, the payloads of MQTT in plants. */
@NullMarked
package io.sluice.connectors.format.sparkplug;

import org.jspecify.annotations.NullMarked;
