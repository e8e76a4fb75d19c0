/** An MQTT broker inside the server's process. */
@NullMarked
package io.sluice.gateway.broker;

import org.jspecify.annotations.NullMarked;
