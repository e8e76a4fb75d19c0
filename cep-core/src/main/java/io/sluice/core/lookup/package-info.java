/** The joins of a stream with a table as it is then: a lookup table, a stored one or a view. */
@NullMarked
package io.sluice.core.lookup;

import org.jspecify.annotations.NullMarked;
