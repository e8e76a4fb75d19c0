/** Operators with no window: grouping, OVER, ranking, union and unnesting. */
@NullMarked
package io.sluice.core.relational;

import org.jspecify.annotations.NullMarked;
