/** Plans: trees of operator specs that can be shipped, explained and started. */
@NullMarked
package io.sluice.planner.plan;

import org.jspecify.annotations.NullMarked;
