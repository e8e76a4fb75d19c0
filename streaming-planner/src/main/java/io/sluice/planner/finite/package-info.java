/** The operators of a plain SELECT, which know that their input ends. */
@NullMarked
package io.sluice.planner.finite;

import org.jspecify.annotations.NullMarked;
