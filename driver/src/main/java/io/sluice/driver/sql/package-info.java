/** The connection, its statements and its metadata. */
@NullMarked
package io.sluice.driver.sql;

import org.jspecify.annotations.NullMarked;
