/** Describes the functions and frames of OVER in a plain SELECT, for analysis and for execution. */
@NullMarked
package io.sluice.planner.over;

import org.jspecify.annotations.NullMarked;
