/**
 * The joins of a stream with a table as it is then: a lookup table, a stored one, a view or a data
 * window.
 */
@NullMarked
package io.sluice.core.lookup;

import org.jspecify.annotations.NullMarked;
