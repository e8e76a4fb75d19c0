/** Takes decoded events through the time gate, on the gateway and on a cluster alike. */
@NullMarked
package io.sluice.connectors.intake;

import org.jspecify.annotations.NullMarked;
