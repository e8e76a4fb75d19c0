/** Appenders, which buffer rows in columns and send them to a memory stream. */
@NullMarked
package io.sluice.driver.append;

import org.jspecify.annotations.NullMarked;
