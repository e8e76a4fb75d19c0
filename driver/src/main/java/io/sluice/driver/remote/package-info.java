/** The way to a gateway over HTTP. */
@NullMarked
package io.sluice.driver.remote;

import org.jspecify.annotations.NullMarked;
