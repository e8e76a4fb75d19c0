/** Rows in columns, their types, and their encoding on the wire. */
@NullMarked
package io.sluice.driver.frame;

import org.jspecify.annotations.NullMarked;
