/** Sluice's types as Calcite sees them, and their names in SQL. */
@NullMarked
package io.sluice.planner.types;

import org.jspecify.annotations.NullMarked;
