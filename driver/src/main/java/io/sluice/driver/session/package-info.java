/** A connection's state on the client: its statements on the gateway, its calls and its lease. */
@NullMarked
package io.sluice.driver.session;

import org.jspecify.annotations.NullMarked;
