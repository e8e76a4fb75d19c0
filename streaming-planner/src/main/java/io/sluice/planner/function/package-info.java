/** The functions that SQL may call, and the operators that the analyser adds to a query. */
@NullMarked
package io.sluice.planner.function;

import org.jspecify.annotations.NullMarked;
