/** What compiled expressions call while a query runs, and the operator that runs them. */
@NullMarked
package io.sluice.planner.runtime;

import org.jspecify.annotations.NullMarked;
