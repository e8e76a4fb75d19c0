/** Approximate aggregates, which keep a small sketch in place of all their values. */
@NullMarked
package io.sluice.planner.sketch;

import org.jspecify.annotations.NullMarked;
