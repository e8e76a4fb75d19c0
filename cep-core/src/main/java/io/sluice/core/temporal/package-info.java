/** The temporal filter, which keeps conditions on the wall clock true in a view. */
@NullMarked
package io.sluice.core.temporal;

import org.jspecify.annotations.NullMarked;
