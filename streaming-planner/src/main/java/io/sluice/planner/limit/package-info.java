/** Bounds the size and the memory of planning, and lets it be cancelled. */
@NullMarked
package io.sluice.planner.limit;

import org.jspecify.annotations.NullMarked;
