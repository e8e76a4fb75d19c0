/** How the driver finds the code that serves a URL. */
@NullMarked
package io.sluice.driver.connector;

import org.jspecify.annotations.NullMarked;
