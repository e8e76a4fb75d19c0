/** Turns row expressions into the Java source of one loop. */
@NullMarked
package io.sluice.planner.codegen;

import org.jspecify.annotations.NullMarked;
