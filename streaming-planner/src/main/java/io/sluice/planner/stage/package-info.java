/** Cuts a plan into the stages that a cluster runs. */
@NullMarked
package io.sluice.planner.stage;

import org.jspecify.annotations.NullMarked;
