/** Aggregate functions, with their running values in arrays indexed by slot. */
@NullMarked
package io.sluice.core.aggregate;

import org.jspecify.annotations.NullMarked;
