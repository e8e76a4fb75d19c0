/** Translates between the engine's types, values and failures and the driver's. */
@NullMarked
package io.sluice.gateway.wire;

import org.jspecify.annotations.NullMarked;
