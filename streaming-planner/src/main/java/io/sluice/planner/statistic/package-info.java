/** Aggregates of two arguments, which skip the rows in which either is NULL. */
@NullMarked
package io.sluice.planner.statistic;

import org.jspecify.annotations.NullMarked;
