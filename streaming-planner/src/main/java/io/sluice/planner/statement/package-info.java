/** Statements as the parser gives them. */
@NullMarked
package io.sluice.planner.statement;

import org.jspecify.annotations.NullMarked;
