/** The messages between the driver and the gateway that Avatica's protocol cannot carry. */
@NullMarked
package io.sluice.driver.protocol;

import org.jspecify.annotations.NullMarked;
