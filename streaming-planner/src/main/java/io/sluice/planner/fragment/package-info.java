/** Runs expressions that are too large for one method, as small fragments that call each other. */
@NullMarked
package io.sluice.planner.fragment;

import org.jspecify.annotations.NullMarked;
