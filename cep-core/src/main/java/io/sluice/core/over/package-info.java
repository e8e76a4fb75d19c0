/** Aggregates and LAG with OVER, which add columns to each event. */
@NullMarked
package io.sluice.core.over;

import org.jspecify.annotations.NullMarked;
