/** Holds the rows of a plain SELECT: in memory while they fit, and then on disk. */
@NullMarked
package io.sluice.planner.spill;

import org.jspecify.annotations.NullMarked;
