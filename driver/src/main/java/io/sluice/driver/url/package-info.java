/** The parts of a JDBC URL, and the properties that it may carry. */
@NullMarked
package io.sluice.driver.url;

import org.jspecify.annotations.NullMarked;
