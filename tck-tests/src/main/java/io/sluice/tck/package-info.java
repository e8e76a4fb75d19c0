/** Runs case files against any Sluice URL, through {@code java.sql} alone. */
@NullMarked
package io.sluice.tck;

import org.jspecify.annotations.NullMarked;
