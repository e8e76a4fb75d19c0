/** Turns relational algebra into a plan of the core's operators. */
@NullMarked
package io.sluice.planner.translate;

import org.jspecify.annotations.NullMarked;
