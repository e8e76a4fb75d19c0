/** Converts what the operators saved in format 1. Only the migration from that format uses it. */
@NullMarked
package io.sluice.planner.format1;

import org.jspecify.annotations.NullMarked;
